"""The card table, where people play: one model of a game, shown in a browser or a terminal."""
