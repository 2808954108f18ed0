"""Fast counting of contingency tables."""
