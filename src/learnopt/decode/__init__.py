"""Building a solution one choice at a time, with a policy that runs without torch."""
