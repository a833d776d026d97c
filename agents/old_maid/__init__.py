"""The agents for Old Maid."""
