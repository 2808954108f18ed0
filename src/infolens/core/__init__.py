"""What every layer shares: errors, notes, units, progress and safe file writing."""
