"""A Crazy Eights bot in plain Python. To evaluate it:

python evaluate.py examples/my_bot.py --vs random heuristic
"""

from typing import Any

import numpy as np

from cardnight.envs.crazy_eights_v0 import VIEW

EIGHT = 7  # A card is 13 × suit + rank, and the ace is rank 0.
CARDS, NAME_SUIT, CALL_AND_CATCH = slice(0, 52), slice(53, 57), [59, 60]


class Thrifty:
    """Saves its eights, and prefers its longest suit and suits that made the next player draw."""

    def __init__(self, seed: int | None = None) -> None:
        self.generator = np.random.default_rng(seed)

    def act(self, observation: dict[str, Any]) -> int:
        view, mask = VIEW.read(observation["observation"]), observation["action_mask"]
        is_eight = np.arange(13) == EIGHT
        hand = view.hand[CARDS].reshape(4, 13)
        next_player = view.drew_on[1]  # Place 0 is the bot itself, and 1 is on its left.
        suits = hand[:, ~is_eight].sum(axis=1) + (next_player > 0)

        scores = np.zeros(len(mask))  # Drawing and passing come last.
        scores[CARDS] = np.where(is_eight, 1, 2 + suits[:, None]).ravel()
        scores[NAME_SUIT] = suits
        scores[CALL_AND_CATCH] = 1
        scores += self.generator.random(len(mask)) / 2  # Breaks ties.
        return int(np.where(mask, scores, -1).argmax())


make = Thrifty  # A file's agent is whatever its `make` returns.
