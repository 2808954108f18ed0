"""The reports on a table and on a selection of its columns."""
