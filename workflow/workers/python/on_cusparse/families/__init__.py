"""One module a family, named as its references are. Each is found by being here."""
