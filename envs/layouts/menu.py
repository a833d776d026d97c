"""The menu: a seat's situation and then each of its legal moves, as features in one flat array."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import numpy as np

from cardnight.envs.compiled import bitset, blocks
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import Struct, compiled, kernel
from cardnight.envs.compiled.threads import HEAVY, by_rows
from cardnight.envs.layouts.features import Encoded, Features
from cardnight.envs.layouts.layout import Field, Layout

BOUND = 32  # Features are near 1, and stay inside this even with both decks in one hand.
_TOO_MANY = "a mask allows more moves than can ever be legal"


def features(shape: tuple[int, ...] = (), signed: bool = False, **meanings: str) -> list[Field]:
    return [Field(name, shape, BOUND, text, -BOUND * signed) for name, text in meanings.items()]


class Menu(Layout):
    """The layout of a menu: the `situation` features, then `length` slots of `move` features.

    Unused slots are zeros. The game's compiled `write` fills a menu in, and is cached under `name`.

    >>> menu, batch = crazy_eights_v0.MENU, crazy_eights_v0.batch(8, menu=True)
    >>> menu.situation.size, menu.length, menu.move.size
    (142, 21, 50)
    """

    def __init__(
        self,
        name: str,
        situation: Sequence[Field],
        move: Sequence[Field],
        length: int,
        write: Callable[[Floats, Ints, Any, Array], None],
    ) -> None:
        self.situation, self.move, self.length = Layout(*situation), Layout(*move), length
        self.features = Features(name, self.situation.dtype, self.move.dtype, write)
        self.fields = (*situation, *[*move] * length)
        self.size = self.situation.size + length * self.move.size
        one_move = [(field.name, np.float32) for field in move]
        self.dtype = np.dtype([*self.situation.dtype.descr, ("moves", one_move, (length,))])

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's network may keep its menu, which is then saved under its public name."""
        return resolve_name, (f"cardnight.envs.{self.features.name}_v0:MENU",)

    def read(self, observation: Array) -> Struct:
        """View an `observation`, or an array of observations, with its features as attributes.

        >>> seen = menu.read(batch.observations)
        >>> seen.eights.shape, seen.moves.draws.shape
        ((8,), (8, 21))
        """
        return self._structs(observation)

    def split(self, observations: Any) -> tuple[Any, Any]:
        """Split `observations` (NumPy, PyTorch or JAX) into situation features and move features.

        >>> [part.shape for part in menu.split(batch.observations)]
        [(8, 142), (8, 21, 50)]
        """
        start, shape = self.situation.size, (self.length, self.move.size)
        return observations[..., :start], observations[..., start:].reshape(
            *observations.shape[:-1], *shape
        )

    def markdown(self) -> str:
        return f"{self.situation.markdown()}\n\n{self.move.markdown()}"

    def offer(self, views: Floats, masks: Masks, *, threads: int = 1) -> tuple[Floats, Masks]:
        """Turn plain observations and masks, already validated, into menus and their masks."""
        menus = np.empty((len(views), self.size), np.float32)
        marks = np.empty((len(views), self.length), np.int8)
        by_rows(threads, self._offer, views, masks, menus, marks, least=HEAVY)
        return menus, marks

    def actions_in(self, masks: Masks) -> Ints:
        """The action at each place of the menus for these plain masks, and −1 after the last."""
        return self.actions_among(masks @ (1 << np.arange(masks.shape[1])))

    def actions_among(self, legal: Ints) -> Ints:
        """`actions_in` for each table's bit set of legal moves."""
        actions = np.full((len(legal), self.length), -1, np.int64)
        _list_moves(np.array(legal, np.int64), actions)
        return actions

    def encode(self, observations: Floats, masks: Masks) -> Encoded:
        """The features of validated menus or plain observations. The actions index `masks`."""
        if observations.shape[1] != self.size:
            return self.features.encode(observations, masks)
        (situations, moves), (rows, places) = self.split(observations), masks.nonzero()
        return Encoded(situations.copy(), moves[rows, places], rows.copy(), places.copy())

    @cached_property
    def _offer(self) -> Callable[..., None]:
        write, situation, move = self.features.write, self.situation.dtype, self.move.dtype
        start, length, room = self.situation.size, self.length, 2 * self.length

        def offer(views: Floats, masks: Masks, menus: Floats, marks: Masks) -> None:
            actions = blocks.scratch(room).view(np.int64)
            for row in range(len(views)):
                legal, menu = bitset.marked(masks[row]), menus[row]
                if bitset.size(legal) > length:
                    raise ValueError(_TOO_MANY)
                blocks.clear(menu)
                blocks.mark(marks[row], bitset.below(bitset.size(legal)), length)
                parts = menu[:start].view(situation)[0], menu[start:].view(move)
                bitset.list_members(actions, legal)
                write(views[row], actions[: bitset.size(legal)], *parts)

        return kernel(offer, self.features.name)


@compiled
def move_at(legal: int, place: int) -> int:
    """The action at this index of the menu. An index past the last legal move wraps round."""
    return bitset.at_position(legal, place % bitset.size(legal))


def moves_at(legal: Ints, places: Ints) -> Ints:
    moves = np.empty(len(places), np.int64)
    _moves_at(legal, places, moves)
    return moves


@kernel
def _moves_at(legal: Ints, places: Ints, moves: Ints) -> None:
    for row in range(len(moves)):
        moves[row] = move_at(legal[row], places[row])


@kernel
def _list_moves(legal: Ints, actions: Ints) -> None:
    for row in range(len(legal)):
        if bitset.size(legal[row]) > actions.shape[1]:
            raise ValueError(_TOO_MANY)
        bitset.list_members(actions[row], legal[row])
