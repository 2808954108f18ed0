"""Pipelines: all that lies between a new example and a model's outputs, as stored state."""
