"""Training with stable-baselines3. Only the modules that need torch import it."""
