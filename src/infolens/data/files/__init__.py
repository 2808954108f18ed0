"""Data sets with a file for each example: folders, zips, their label files, and Parquet."""
