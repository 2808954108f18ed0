"""Channel capacity, rate-distortion and the information bottleneck."""
