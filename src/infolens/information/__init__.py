"""Information theory: measures, channels, and projections that keep information."""
