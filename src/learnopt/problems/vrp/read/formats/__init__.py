"""The files that hold a fleet's instance or its plan."""
