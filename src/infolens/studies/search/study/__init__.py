"""What a study remembers, and which trials it still owes."""
