"""Bayesian architecture search: spaces, sampler, study and executors."""
