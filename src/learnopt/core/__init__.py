"""What every problem shares: results, budgets, errors, files and models."""
