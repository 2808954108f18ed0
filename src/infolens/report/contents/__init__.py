"""What columns of files or arrays add to a report."""
