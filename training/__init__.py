"""Training with stable-baselines3. Torch is imported only once a run begins."""

from cardnight.errors import needing_packages

with needing_packages():
    from cardnight.training.api import train
    from cardnight.training.run import Run, Sweep

__all__ = ["Run", "Sweep", "train"]
