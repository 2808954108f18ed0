"""The compiled loops behind the estimators. They take clean arrays and check nothing."""
