"""Side-by-side runs, and the tables of the paper."""
