# Written by lock.py.
osx-arm64:
- python ==3.12.15
