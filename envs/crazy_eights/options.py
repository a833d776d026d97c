"""The options of Crazy Eights."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, TypedDict

from cardnight.envs.cards import RANK_LETTERS, STANDARD_NAMES, SUIT_LETTERS, SUITS
from cardnight.envs.crazy_eights.spelling import read_powers, read_rank, read_ranks
from cardnight.envs.engine.options import FrozenDict, Need, Options, fields_from, option
from cardnight.errors import InputError

MAX_PLAYERS = 8
MAX_TARGET = 10_000
MAX_HAND_SIZE = 9
MAX_DRAW_LIMIT = 9
TWO_DECKS_FROM = 6
TARGET_PER_PLAYER = 50

# What `special=True` means, and what the observation's first part shows. Neither may ever change.
SEVEN_RULES = {
    "reverse": "An ace turns the direction of play.",
    "skip": "A jack makes the next player miss a turn.",
    "play_again": "After a seven you may play one more card.",
    "draw_two": "After a two the next player takes two cards, or passes it on with another two.",
    "jokers": "A joker always fits: the next player takes five cards and names the suit.",
    "last_card": "Call your last card, or take five if someone catches you.",
    "no_special_finish": "You cannot go out on a card that has a power.",
}
# The special rules that are only a short way to give a rank a power.
SPECIAL_POWERS = {
    "reverse": ("A", "reverse"),
    "skip": ("J", "skip"),
    "play_again": ("7", "again"),
    "draw_two": ("2", "draw 2"),
}


def _house_rule(default: Any, kind: type, help: str, **limits: Any) -> Any:
    return option(default, kind, help, optional=True, **limits)


class Keywords(TypedDict, total=False):
    """Each option: the type that a caller may give, then its default and its limits."""

    players: Annotated[int, option(2, int, "seats at the table", low=2, high=MAX_PLAYERS)]
    max_steps: int
    special: Annotated[
        bool | str | Collection[str],
        option(
            (),
            set,
            "the special rules: the usual seven, or those named",
            choices=tuple(SEVEN_RULES),
            usual=tuple(SEVEN_RULES),
        ),
    ]
    match: Annotated[bool, option(False, bool, "play rounds until someone reaches the target")]
    target: Annotated[
        int | None,
        option(
            None,
            int,
            "points that win a match, if not 50 for each player",
            low=1,
            high=MAX_TARGET,
            needs=Need("match", True, "match: a single round has no target"),
        ),
    ]
    hand_size: Annotated[
        int, option(7, int, "cards dealt to each player", low=2, high=MAX_HAND_SIZE)
    ]
    draw: Annotated[
        str,
        option(
            "one", str, "draw one card, or go on until one fits", choices=("one", "until_playable")
        ),
    ]
    free_draw: Annotated[bool, option(False, bool, "a player may draw although a card fits")]
    reward: Annotated[
        str,
        option(
            "win", str, "pay for the win, or for each round's points", choices=("win", "points")
        ),
    ]
    powers: Annotated[
        Mapping[str, str] | str,
        _house_rule(
            FrozenDict(),
            dict,
            "what a rank or a card does: skip, reverse, again, draw N or none",
            read=read_powers,
        ),
    ]
    wild: Annotated[
        str | int,
        _house_rule("8", str, "the rank that always fits, and names a suit", read=read_rank),
    ]
    stacking: Annotated[
        bool, _house_rule(True, bool, "a penalty can be passed on with a card of the same rank")
    ]
    draw_limit: Annotated[
        int | None,
        _house_rule(
            None,
            int,
            "the most cards to draw in a turn, if there is a limit",
            low=2,
            high=MAX_DRAW_LIMIT,
            needs=Need("draw", "until_playable", "draw until_playable: else one card is drawn"),
        ),
    ]
    reshuffle: Annotated[
        bool, _house_rule(True, bool, "the discards are shuffled into a new stock when it runs out")
    ]
    ranks: Annotated[
        str | Collection[str | int],
        _house_rule(RANK_LETTERS, str, "the ranks in the deck", read=read_ranks),
    ]
    suits: Annotated[
        int,
        _house_rule(
            SUITS, int, "how many of clubs, diamonds, hearts and spades to use", low=2, high=SUITS
        ),
    ]
    show_rules: Annotated[
        bool,
        option(False, bool, "observe the house rules even if none is in force", optional=True),
    ]


@fields_from(Keywords)
class CrazyEightsOptions(Options):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wild not in self.ranks:
            raise InputError(
                f"the wild rank {self.wild} is not among the ranks {self.ranks}: "
                "add it to ranks, or choose another wild"
            )
        for cards in self.powers:
            if cards[0] == self.wild:
                raise InputError(f"powers cannot name {cards}, because a wild card has no power")
            if cards not in (*self.ranks, *self.cards):
                raise InputError(f"powers names {cards}, which is not in the deck")
        if (cards := self.decks * len(self.cards)) <= (dealt := self.players * self.hand_size):
            raise InputError(
                f"too few cards: {self.players} players with a hand_size of {self.hand_size} are "
                f"dealt {dealt} and one is turned up, but these ranks and suits make {cards}"
            )

    @property
    def decks(self) -> int:
        return 2 if self.players >= TWO_DECKS_FROM else 1

    @property
    def can_be_solved(self) -> bool:
        return self.players == 2 and not (self.match or self.reshuffle)

    @property
    def points_to_win(self) -> int:
        """The target of a match, or 0 for a single round."""
        return int(self.target or TARGET_PER_PLAYER * self.players) if self.match else 0

    @property
    def cards(self) -> list[str]:
        """The different cards in the deck, jokers aside."""
        suits = SUIT_LETTERS[: self.suits]
        return [card for card in STANDARD_NAMES if card[0] in self.ranks and card[1] in suits]

    @property
    def card_powers(self) -> dict[str, str]:
        """The power of each card that has one, whether from `special` or from `powers`."""
        given = dict(SPECIAL_POWERS[rule] for rule in self.special if rule in SPECIAL_POWERS)
        given |= {**self.powers, self.wild: "none"}
        powers = {card: given.get(card) or given.get(card[0], "none") for card in self.cards}
        return {card: power for card, power in powers.items() if power != "none"}


# The house rules that are a switch or a small number. Each gets a field of its name in the table
# and in the observation, with 0 for `None`.
SIMPLE_RULES = {
    name: spec
    for name, spec in CrazyEightsOptions.specs().items()
    if spec.optional and spec.kind in (bool, int) and name != "show_rules"
}
