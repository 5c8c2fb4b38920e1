"""A dispatcher's tables of stops and vehicles, read as a fleet's day."""
