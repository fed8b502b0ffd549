"""Finds the commit that changed a row, for `bisect` and `watch`."""
