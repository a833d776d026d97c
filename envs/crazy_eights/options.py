"""The options of Crazy Eights."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict

from cardnight.envs.engine.options import Need, Options, option

MAX_PLAYERS = 8
MAX_TARGET = 10_000
MAX_HAND_SIZE = 9
TWO_DECKS_FROM = 6
TARGET_PER_PLAYER = 50

# What `special=True` means, and what the observation shows. Neither may ever change.
SEVEN_RULES = {
    "reverse": "An ace turns the direction of play.",
    "skip": "A jack makes the next player miss a turn.",
    "play_again": "After a seven you may play one more card.",
    "draw_two": "After a two the next player takes two cards, or passes it on with another two.",
    "jokers": "A joker always fits: the next player takes five cards and names the suit.",
    "last_card": "Call your last card, or take five if someone catches you.",
    "no_special_finish": "You cannot go out on an ace, jack, seven, two or joker that has a power.",
}
SPECIAL_RULES = {**SEVEN_RULES}  # A further rule goes here, and is asked for by name.


@dataclass(frozen=True)
class CrazyEightsOptions(Options):
    players: int = option(2, int, "seats at the table", low=2, high=MAX_PLAYERS)
    special: tuple[str, ...] = option(
        (),
        set,
        "the special rules: the usual seven, or those named",
        choices=tuple(SPECIAL_RULES),
        usual=tuple(SEVEN_RULES),
    )
    match: bool = option(False, bool, "play rounds until someone reaches the target")
    target: int | None = option(
        None,
        int,
        "points that win a match, if not 50 for each player",
        low=1,
        high=MAX_TARGET,
        needs=Need("match", True, "match: a single round has no target"),
    )
    hand_size: int = option(7, int, "cards dealt to each player", low=2, high=MAX_HAND_SIZE)
    draw: str = option(
        "one", str, "draw one card, or go on until one fits", choices=("one", "until_playable")
    )
    free_draw: bool = option(False, bool, "a player may draw although a card fits")
    reward: str = option(
        "win", str, "pay for the win, or for each round's points", choices=("win", "points")
    )

    @property
    def decks(self) -> int:
        return 2 if self.players >= TWO_DECKS_FROM else 1

    @property
    def points_to_win(self) -> int:
        """The target of a match, or 0 for a single round."""
        return (self.target or TARGET_PER_PLAYER * self.players) if self.match else 0


class Keywords(TypedDict, total=False):
    """Repeats the options as keywords, since editors and type checkers cannot read the fields."""

    players: int
    special: bool | str | Collection[str]
    match: bool
    target: int | None
    hand_size: int
    draw: str
    free_draw: bool
    reward: str
    max_steps: int
