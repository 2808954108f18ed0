"""The methods that put columns in order."""
