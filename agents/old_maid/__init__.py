"""Whatever picks a move at Old Maid."""
