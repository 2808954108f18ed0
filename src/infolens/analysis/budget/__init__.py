"""The cheapest way to store a set of images that keeps what they tell about their labels."""
