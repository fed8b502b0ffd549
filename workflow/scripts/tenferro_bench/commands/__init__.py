"""The commands. Each is a dataclass of its flags, whose `execute` gives an `Answer`."""
