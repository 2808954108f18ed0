"""The search for a Markov blanket."""
