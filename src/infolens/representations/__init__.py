"""Invertible maps of images, and their normalisation."""
