"""The analysis of a table, and the selection and projection of its columns."""
