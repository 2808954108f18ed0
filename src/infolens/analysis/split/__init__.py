"""Finding the split that matches use: random, grouped, or forward in time."""
