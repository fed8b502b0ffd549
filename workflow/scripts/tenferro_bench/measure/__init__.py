"""Drives workers: batches, rounds, and checks on what the host really did."""
