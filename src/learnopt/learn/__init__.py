"""Training with torch, for no problem in particular."""
