"""The kinds of mistake in Crazy Eights. A mistake is of the first kind that fits it."""

from collections.abc import Callable

from cardnight.envs.cards import RANKS, suit_of
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.crazy_eights.table import CALL, CARDS, CATCH, DRAW, NAME_SUIT, PASS, wild_cards


def _is_wild(table: Struct, move: int) -> bool:
    return bitset.has(wild_cards(table.wild), move)


def _has_power(table: Struct, move: int) -> bool:
    return bitset.has(table.power_cards, move)


def _held(table: Struct, naming: int) -> int:
    """How many cards of the named suit are in the hand, not counting wild ones."""
    suit = range(start := (naming - NAME_SUIT) * RANKS, start + RANKS)
    return sum(table.hands[table.seat, card] for card in suit if not _is_wild(table, card))


# Each takes the table, the move that was made, and the better move.
MISTAKES: dict[str, Callable[[Struct, int, int], bool]] = {
    "does not call its last card": lambda _, made, better: better == CALL,
    "does not catch a missed call": lambda _, made, better: better == CATCH,
    "calls or catches when it should pass": lambda _, made, better: made in (CALL, CATCH),
    "names a suit that it holds fewer cards of": lambda table, made, better: (
        NAME_SUIT <= made < DRAW and _held(table, made) < _held(table, better)
    ),
    "names the wrong one of its long suits": lambda _, made, better: NAME_SUIT <= made < DRAW,
    "takes a penalty that it should pass on": lambda table, made, better: (
        made == DRAW and table.penalty > 0
    ),
    "draws when it should not": lambda _, made, better: made == DRAW,
    "passes when it should not": lambda _, made, better: made == PASS,
    "plays a wild card too soon": lambda table, made, better: (
        _is_wild(table, made) and not _is_wild(table, better)
    ),
    "plays when it should draw or pass": lambda _, made, better: better >= CARDS,
    "holds back a wild card": lambda table, made, better: (
        _is_wild(table, better) and not _is_wild(table, made)
    ),
    "plays a card with a power too soon": lambda table, made, better: (
        _has_power(table, made) and not _has_power(table, better)
    ),
    "holds back a card with a power": lambda table, made, better: (
        _has_power(table, better) and not _has_power(table, made)
    ),
    "plays a card of the wrong suit": lambda _, made, better: suit_of(made) != suit_of(better),
    "plays the wrong card of the right suit": lambda _, made, better: True,
}
