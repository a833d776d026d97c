"""What surrounds a game: setting it up, who sits at which screen, and storing it."""
