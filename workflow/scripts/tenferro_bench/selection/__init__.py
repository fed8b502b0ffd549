"""What was asked for: which cases, on which backends, and whether that may be published."""
