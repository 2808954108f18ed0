"""Sound: reading it, its representations, its copies and its shortcuts."""
