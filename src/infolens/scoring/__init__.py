"""OMI, usable information and the comparison of candidates."""
