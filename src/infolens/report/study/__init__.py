"""The report on an architecture search."""
