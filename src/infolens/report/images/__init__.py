"""The report on an image set."""
