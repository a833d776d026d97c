"""What every game runs on, and what the APIs are built from."""
