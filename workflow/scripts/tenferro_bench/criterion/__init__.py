"""A repository's own criterion benches: finding, building and pairing them. See docs/benches.md.

| Module | Answers |
| --- | --- |
| `request` | What was asked for, and may it be published? |
| `targets` | Which benches does a commit have, and which were asked for? |
| `recipes` | With which compiler and settings is each side built? |
| `build` | How does one bench become a worker? |
| `built` | How is that worker started? |
| `runs` | Which ids does it have, which of them work, and what do they read? |
| `ownership` | Which files are the bench's, and how do they go onto the other side? |
| `pairing` | Which two builds time each id? |
| `steady` | How many calls take an id to its steady state? |
| `rows` | Which rows does the comparison have? |
| `timing` | How are an id's batches sized, and how is it checked? |
| `replay` | How does one id run under a profiler? |
"""
