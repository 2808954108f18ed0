"""The method "usable": the fewest columns with which held-out models lose nothing clear."""
