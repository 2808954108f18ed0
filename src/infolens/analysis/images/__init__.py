"""The analysis of an image set."""
