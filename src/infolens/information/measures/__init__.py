"""Entropy and mutual information estimators, error bounds and column typing."""
