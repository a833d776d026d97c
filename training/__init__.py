"""Training with stable-baselines3. Only the modules that need torch import it."""

from cardnight.aliases import keep_old_attributes

keep_old_attributes(__name__)
