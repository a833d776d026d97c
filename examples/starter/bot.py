"""A starter bot for Crazy Eights. To score it:

python evaluate.py examples/starter --vs heuristic --games 2000
"""

from typing import Any

from cardnight.envs.crazy_eights_v0 import as_data

SUITS = {"clubs": "C", "diamonds": "D", "hearts": "H", "spades": "S"}


def act(observation: dict[str, Any]) -> str:
    seen = as_data(observation)  # "legal", "hand", "top", "suit", "hand_sizes" and more.

    def worth(move: str) -> int:
        if move in ("draw", "pass"):
            return 0
        if move[0] == seen["wild"] or move == "JK":
            return 1  # Save wild cards for when nothing else fits.
        suit = SUITS.get(move, move[-1])
        return 2 + sum(card[-1] == suit for card in seen["hand"])  # Prefer the longest suit.

    return str(max(seen["legal"], key=worth))
