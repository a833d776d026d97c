"""Whatever picks a move at Crazy Eights."""
