"""The report of `analyze`: one verdict, one document and one JSON, for every kind of data."""
