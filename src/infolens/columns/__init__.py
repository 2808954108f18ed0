"""Columns: their types, their bins, and the one encoder that turns them into numbers."""
