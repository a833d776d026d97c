"""A table rebuilt from one observation: all that the seat knows, and no hidden card."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.observations import arrays_of, checked_masks
from cardnight.envs.engine.options import Options
from cardnight.errors import InputError


def options_in(game: Game, view: Struct) -> Options:
    """The options that a view tells. Its fields from `players` on hold them."""
    return _options_in(game, view.dtype, view.tobytes()[view.dtype.fields["players"][1] :])


@lru_cache(256)
def _options_in(game: Game, dtype: np.dtype[Any], end: bytes) -> Options:
    whole = np.frombuffer(end.rjust(dtype.itemsize, b"\0"), dtype)
    return game.options_in(whole.view(np.recarray)[0])


class Known:
    """A table with the observer in `seat`. `structs` is an array that holds only `table`."""

    def __init__(self, game: Game, observation: Mapping[str, Any], seat: int = 0) -> None:
        values, mask = arrays_of(observation)
        mask = checked_masks(mask)
        if np.shape(values) == (game.menu.size,):
            raise InputError("this needs the plain observation: make the env without menu=True")
        layout = game.view.form_of(np.shape(values))
        if (np.shape(values), mask.shape) != ((layout.size,), (game.actions,)):
            raise InputError(
                f"{game.title} has an observation of {game.view.lengths} and a mask of "
                f"{game.actions}, not of shapes {np.shape(values)} and {mask.shape}"
            )
        self.game, self.view = game, game.view.read(values)
        self.values = np.ascontiguousarray(values, np.float32)
        low, high = layout.bounds
        if not ((low <= self.values) & (self.values <= high)).all():
            raise self.impossible()
        self.options = options_in(game, self.view)
        self.structs = game.new_table(self.options)
        self.table = self.structs[0]
        self.table.legal, self.table.rounds = bitset.set_of(mask.nonzero()[0].tolist()), 1
        self.is_over = bool(self.view.phase[-1])
        if not game.lay_out(self.table, self.view, seat):
            raise self.impossible()
        self.wording = game.wording(self.options, self.table)

    def why_no_move(self) -> str | None:
        if self.is_over:
            return "The game is over."
        return None if self.table.legal else "It is not your move."

    def impossible(self) -> InputError:
        return InputError(f"no table of {self.game.title} agrees with this observation and mask")
