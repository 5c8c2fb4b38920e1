"""Which column of the two sheets is what."""
