"""Toolchains, environments and builds, kept in the user's cache."""
