"""The guide: a small network that gives each edge its odds of being in the best tour."""
