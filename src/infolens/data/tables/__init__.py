"""Tables from disk and from memory: reading, typing and writing."""
