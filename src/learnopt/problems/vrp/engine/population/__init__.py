"""Longer searches: several annealed plans, which then improve by taking routes from each other."""
