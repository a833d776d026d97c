"""Numba's plumbing. Nothing here knows of cards."""
