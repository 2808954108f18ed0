"""Choosing columns: ranking, forward selection, Relief, forests and Markov blankets."""
