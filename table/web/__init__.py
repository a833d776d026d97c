"""The card table in a browser."""
