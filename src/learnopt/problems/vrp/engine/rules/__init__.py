"""Each rule and cost of a route, written once. `evaluate` puts them together."""
