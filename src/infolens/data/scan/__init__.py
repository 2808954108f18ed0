"""Tables too long to hold: scanned in batches, and sampled as they pass."""
