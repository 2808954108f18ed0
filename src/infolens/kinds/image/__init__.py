"""Image sets from disk and from memory: their layouts, labels and pixels."""
