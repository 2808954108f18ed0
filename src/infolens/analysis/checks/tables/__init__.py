"""The audit of a table: leaks of the target."""
