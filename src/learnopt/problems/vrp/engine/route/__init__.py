"""The plan being searched: its nodes and routes, changing them, and undoing a change."""
