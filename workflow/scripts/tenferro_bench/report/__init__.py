"""Markdown, CSV and plots, as pure functions of raw runs."""
