"""Tours built by a learned policy, with no local search."""
