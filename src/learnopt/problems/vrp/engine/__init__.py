"""The search for a fleet's plan: ruin and recreate, under simulated annealing."""
