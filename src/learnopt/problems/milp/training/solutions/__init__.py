"""Learning to predict solutions from past days."""
