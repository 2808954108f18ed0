"""Pretrained models: finding, loading, embedding with and fine-tuning them.

A *backbone* is a pretrained network without its last layer. Its *embedding* of an example is the
vector that a new last layer, the *head*, learns from.
"""
