"""Other solvers and settings, to measure against."""
