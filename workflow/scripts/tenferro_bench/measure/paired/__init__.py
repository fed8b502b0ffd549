"""Measures two sides in turns."""
