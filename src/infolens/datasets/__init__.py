"""Tables and images from disk, splits and the built-in examples."""
