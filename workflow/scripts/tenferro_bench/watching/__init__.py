"""The nightly job. docs/watching.md is the guide."""
