"""Builds a repository's own criterion benches, with our crate in criterion's place."""
