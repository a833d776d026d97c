"""The agents for Crazy Eights."""
