"""Benchmarks of tenferro in which every published number is checked."""
