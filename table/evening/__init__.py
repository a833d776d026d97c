"""An evening of games: its stored state, what changes it, and what each screen is shown of it."""
