"""The entry point of each rule."""
