"""A side's own tests: whose were asked for, how they are run, and what is kept of them."""
