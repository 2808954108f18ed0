"""Can the figure be trusted? Each check looks for information in a view that should have none."""
