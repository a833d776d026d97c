"""Helpers for compiling with Numba. Nothing here is specific to card games."""
