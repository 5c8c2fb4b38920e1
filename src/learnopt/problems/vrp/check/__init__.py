"""Scoring a plan and testing its rules, in plain Python that shares no code with the engine."""
