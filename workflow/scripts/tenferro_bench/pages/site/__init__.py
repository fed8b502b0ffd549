"""The stored results as static HTML."""
