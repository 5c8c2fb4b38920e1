"""What a column that is not understood most likely means, and the question about it."""
