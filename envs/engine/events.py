"""What the rules report as it happens, and who may see which card.

Every seat sees every event, but a secret event's card is shown only to the seats that the event
names. Events are packed into 32 bits each, in a ring buffer in the table's struct. A table has
that buffer only if something listens to it. For other tables, `report` compiles to nothing.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from cardnight.envs.cards import SUIT_NAMES, SUITS
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.compiling import Struct, compiled, compiled_if_it_has

NONE = -1  # For a field that an event lacks.
EVERYONE = -2  # The observer who sees every card.

# The bit at which each field starts. A field is stored as its value + 1, so that NONE is 0.
KIND, SEAT, CARD, OTHER, NUMBER, SECRET = 0, 5, 9, 15, 19, 31
MOST_KINDS, MOST_SEATS, MOST_CARDS, MOST_NUMBERS = 31, 15, 63, 4095  # Also the fields' bit masks.

MOST_PER_STEP = 128  # The limit also applies to the deal that starts an episode.
RING = 2 * MOST_PER_STEP

if_reporting = compiled_if_it_has("events")


def reporting(table: np.dtype[Any]) -> np.dtype[Any]:
    """A game's struct plus a ring buffer. The counters only grow: event n is at index n % RING."""
    counts = [(name, np.int64) for name in ("reported", "collected", "episode_began", "step_began")]
    fields = [field for field in table.descr if field[0]]  # The nameless ones are padding.
    whole = np.dtype([*fields, *counts, ("events", np.uint32, (RING,))], align=True)
    return np.dtype((np.record, whole))


class Event(NamedTuple):
    """One event. A field that does not apply, or a card hidden from the observer, is `None`."""

    kind: str
    seat: int | None = None
    card: str | None = None
    other: int | None = None  # A second seat.
    number: int | None = None  # A count, a position in the fan, or a suit.


class EventKinds(dict[str, str]):
    """One game's kinds of event, each mapped to the template of its sentence."""

    def add(self, kind: str, sentence: str) -> int:
        """Declare a kind and return its number. Add new kinds last, to keep released numbers."""
        self[kind] = sentence
        return len(self) - 1

    def sentence(self, event: Event) -> str:
        seats = {"seat": f"player_{event.seat}", "other": f"player_{event.other}"}
        suit = SUIT_NAMES[(event.number or 0) % SUITS]
        card = event.card or "a card"
        return self[event.kind].format(**seats, card=card, number=event.number, suit=suit)


COMMON_KINDS = EventKinds()
ROUND = COMMON_KINDS.add("round", "{seat} begins to deal a round")
DEAL = COMMON_KINDS.add("deal", "{seat} is dealt {card}")
CUT_OFF = COMMON_KINDS.add("cut_off", "the round is cut off")
FORFEIT = COMMON_KINDS.add("forfeit", "{seat} forfeits by an illegal move")


@compiled
def report(
    table: Struct,
    kind: int,
    seat: int = NONE,
    card: int = NONE,
    other: int = NONE,
    number: int = NONE,
    secret: bool = False,
) -> None:
    who = (seat + 1) << SEAT | (other + 1) << OTHER | secret << SECRET
    _append(table, who | (kind + 1) << KIND | (card + 1) << CARD | (number + 1) << NUMBER)


@if_reporting
def _append(table: Struct, packed: int) -> None:
    table.events[table.reported & (RING - 1)] = packed
    table.reported += 1


@if_reporting
def begin_episode(table: Struct) -> None:
    table.episode_began = table.step_began = table.collected = table.reported


@if_reporting
def begin_step(table: Struct) -> None:
    table.step_began = table.reported


@if_reporting
def is_full(table: Struct) -> bool:
    """Whether another step might overwrite events that have not been collected."""
    return bool(table.reported - table.collected > RING - MOST_PER_STEP)


@compiled
def as_seen(packed: int, observer: int) -> tuple[int, int, int, int, int]:
    """Unpack an event's five fields, each as value + 1. A card hidden from `observer` is 0."""
    seat, other = packed >> SEAT & MOST_SEATS, packed >> OTHER & MOST_SEATS
    entitled = (observer == EVERYONE) | (seat == observer + 1) | (other == observer + 1)
    card = (packed >> CARD & MOST_CARDS) * (entitled | (packed >> SECRET == 0))
    return packed >> KIND & MOST_KINDS, seat, card, other, packed >> NUMBER & MOST_NUMBERS


def without_unseen_card(packed: int, observer: int) -> int:
    return packed & ~(MOST_CARDS << CARD) | as_seen(packed, observer)[2] << CARD


def packed_from(row: Sequence[int], observer: int, players: int) -> int:
    """Pack a row of `observer`'s history, turning its places back into seats."""
    kind, place, card, other_place, number = row
    seat, other = (
        (each - 1 + observer) % players + 1 if each else 0 for each in (place, other_place)
    )
    return kind << KIND | seat << SEAT | card << CARD | other << OTHER | number << NUMBER


def read(
    ring: Array, span: range, observer: int, kinds: EventKinds, cards: Sequence[str]
) -> list[Event]:
    """The events numbered in `span`, as `observer` saw them, from a struct's ring or from a log."""
    names = tuple(kinds), tuple(cards)
    return [unpack(each, observer, *names) for each in ring.take(span, mode="wrap").tolist()]


@lru_cache(2**14)
def unpack(packed: int, observer: int, kinds: tuple[str, ...], cards: tuple[str, ...]) -> Event:
    return from_row(as_seen(packed, observer), kinds, cards)


def from_row(row: Sequence[int], kinds: Iterable[str], cards: Sequence[str]) -> Event:
    """An event from its five integers, each stored as value + 1."""
    seat, card, other, number = [int(field) - 1 if field else None for field in row[1:]]
    return Event([*kinds][row[0] - 1], seat, None if card is None else cards[card], other, number)
