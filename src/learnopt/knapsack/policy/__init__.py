"""Knapsacks packed by a learned policy."""
