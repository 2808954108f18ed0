"""Results as terminal tables, plots and one self-contained HTML page."""
