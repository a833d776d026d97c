"""One game at the card table: its board, its players, what each is told, and the coach."""
