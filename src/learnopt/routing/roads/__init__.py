"""Real roads, by OSRM: from a map file through its bindings, or from the user's own server."""
