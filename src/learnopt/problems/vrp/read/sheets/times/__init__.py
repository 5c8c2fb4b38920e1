"""Dates, windows, shifts and breaks."""
