"""What is to be predicted. Each kind of target is one class, and nothing else asks which."""
