"""Runs a game's compiled rules over arrays of tables. Nothing here is specific to one game."""
