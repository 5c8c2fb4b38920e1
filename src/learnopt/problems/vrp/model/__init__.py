"""A fleet's day and its plan, as data. Nothing here imports another folder of `vrp`."""
