"""Advice for people: hints during a round, and the review after it."""
