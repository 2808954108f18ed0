"""The data set, its samples and folds, and the files and tables that it is read from."""
