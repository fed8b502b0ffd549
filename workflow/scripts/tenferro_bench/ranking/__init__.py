"""`gaps`: what to optimise next. docs/gaps.md gives the rules in words."""
