"""Studies that train many models: the ranking of representations, and architecture search."""
