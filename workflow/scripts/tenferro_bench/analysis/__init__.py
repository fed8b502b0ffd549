"""Statistics and outcomes. Pure functions."""
