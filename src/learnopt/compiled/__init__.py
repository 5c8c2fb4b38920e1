"""Numba kernels for running networks without torch, and the decorators that compile them."""
