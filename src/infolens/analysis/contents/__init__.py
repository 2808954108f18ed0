"""Columns whose cells are files or arrays: sound, signals, and a table's photographs."""
