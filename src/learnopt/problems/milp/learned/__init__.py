"""What a model file holds for an integer program, and how it is applied."""
