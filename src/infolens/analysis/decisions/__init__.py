"""From a verdict to a decision: the model in use, weak segments, thresholds and more labels."""
