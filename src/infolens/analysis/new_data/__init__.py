"""What the kept model makes of examples that had no part in it: a test set, or unlabelled ones."""
