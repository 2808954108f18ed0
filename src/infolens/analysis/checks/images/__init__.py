"""The audit of an image set: copies, conflicting labels, and shortcuts to the label."""
