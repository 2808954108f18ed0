"""Sensor signals: series of numbers over time, with one channel or several."""
