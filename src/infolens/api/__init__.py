"""Where reading, analysing and reporting meet: `load`, and one function for each command."""
