"""Which rows are planned, which are depots, and which are one visit."""
