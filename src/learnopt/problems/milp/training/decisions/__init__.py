"""Learning to branch, and to select nodes and cuts."""
