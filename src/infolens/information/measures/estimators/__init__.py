"""The estimators of entropy and information, in nats."""
