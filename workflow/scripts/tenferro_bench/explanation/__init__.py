"""Profiles one row's timed calls on both sides of a comparison."""
