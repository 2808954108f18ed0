"""The kinds of column that every table has: numbers, categories, identifiers and dates."""
