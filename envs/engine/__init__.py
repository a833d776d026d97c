"""The games, as compiled rules over arrays of tables. Nothing here knows one game from another."""
