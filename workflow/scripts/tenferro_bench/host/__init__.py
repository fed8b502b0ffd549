"""The machine: its CPUs and cards, its locks and processes, and its cluster."""
