"""The ways in which a plan is changed. Each asks `evaluate` for its price."""
