"""Kinds of column. Each is recognised, read, encoded, checked and previewed by its own folder."""
