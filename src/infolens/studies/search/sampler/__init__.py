"""The OMI paper's Bayesian optimiser."""
