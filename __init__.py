"""Crazy Eights and Old Maid as reinforcement-learning environments."""

import sys

from cardnight.aliases import OldPaths

__version__ = "0.2.0"

sys.meta_path.insert(0, OldPaths())
