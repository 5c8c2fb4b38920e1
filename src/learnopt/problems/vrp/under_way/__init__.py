"""A day that has begun. Its rest is an instance of its own, whose plan is joined to the past."""
