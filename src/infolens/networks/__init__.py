"""Dense, convolutional and residual networks, and the one training loop."""
