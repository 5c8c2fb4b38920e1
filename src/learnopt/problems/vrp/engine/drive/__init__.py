"""Python's side of the search: preparing it, and running it by the clock."""
