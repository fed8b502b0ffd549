"""Seeded inputs, and the right answer of each operation."""
