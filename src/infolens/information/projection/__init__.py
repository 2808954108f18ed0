"""Feature construction by maximising quadratic mutual information."""
