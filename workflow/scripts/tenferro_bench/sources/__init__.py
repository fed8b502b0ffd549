"""Repositories, commits and their files, as git gives them."""
