"""Crazy Eights and Old Maid as reinforcement-learning environments."""

__version__ = "0.1.0"
