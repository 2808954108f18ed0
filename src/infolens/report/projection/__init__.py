"""The report on constructed features."""
