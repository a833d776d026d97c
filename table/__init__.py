"""A person's game: one game model, with a terminal face and a browser face."""
