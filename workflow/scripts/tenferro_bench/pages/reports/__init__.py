"""Renders views as Markdown, CSV and plots, and for the terminal."""
