"""Choosing the back end and its settings."""
