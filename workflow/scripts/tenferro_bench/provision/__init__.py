"""Toolchains, tenferro sources and builds, kept in the user's cache."""
