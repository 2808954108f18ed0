"""Families of models. Each learns from some rows of a view and predicts others."""
