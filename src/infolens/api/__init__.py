"""`analyze` and its result: where reading, analysing and reporting meet."""
