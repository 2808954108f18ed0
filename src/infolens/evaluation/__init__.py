"""The one engine: cross-validation, calibration, metrics, intervals and learning curves."""
