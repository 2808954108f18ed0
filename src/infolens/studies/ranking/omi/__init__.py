"""The paper's Observed Mutual Information."""
