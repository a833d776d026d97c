"""The people round the games: setting a game up, who sits at which screen, and storing it all."""
