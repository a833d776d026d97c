"""The base classes of the envs: how each shows its tables, and how it is pickled."""

import io
from importlib.util import find_spec
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np

from cardnight import migration
from cardnight.envs import api
from cardnight.envs.compiled.arrays import Floats, Ints
from cardnight.envs.engine.events import Event
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.history import checked_length
from cardnight.envs.engine.options import Options
from cardnight.envs.engine.tables import Tables
from cardnight.errors import unknown
from cardnight.pickling import Pickled
from cardnight.validation import flag


class NoGameError(RuntimeError, AttributeError):
    """Also an `AttributeError`, so that `hasattr` and debuggers can look at a new env."""


class Displayed(Pickled):
    """What every env shows: its rules as a `repr`, table 0 in a notebook, and `menu_actions`."""

    game: Game
    options: Options

    def _dealt_tables(self) -> Tables | None:
        raise NotImplementedError

    def _tables_for(self, call: str) -> Tables:
        if (tables := self._dealt_tables()) is None:
            raise api.not_in_play(call)
        return tables

    @property
    def menu_actions(self) -> Ints:
        """The action at each place of the menu of the seat to act, and −1 after the last."""
        if (tables := self._dealt_tables()) is None:
            raise NoGameError("no game is in play: call reset() before reading menu_actions")
        return self._menu_actions(tables)

    def _menu_actions(self, tables: Tables) -> Ints:
        return tables.menu_actions()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.game.in_words(self.options)}>"

    def _repr_png_(self) -> bytes | None:
        can_draw = find_spec("PIL") and find_spec("matplotlib")  # The smaller install has neither.
        if (tables := self._dealt_tables()) is None or not can_draw:
            return None
        from PIL import Image

        Image.fromarray(api.frame(tables, 0, "rgb_array")).save(file := io.BytesIO(), "PNG")
        return file.getvalue()


class OneTable(Displayed):
    """The methods of an env with one table."""

    render_mode: str | None

    def _menu_actions(self, tables: Tables) -> Ints:
        return super()._menu_actions(tables)[0]  # type: ignore[no-any-return]

    def why_illegal(self, action: Any) -> str | None:
        """Why the seat to act may not take `action`, or `None` if it may.

        >>> env.why_illegal(52)
        'You do not hold the joker.'
        """
        tables = self._tables_for("why_illegal")
        move = tables.move_for(action)
        return None if move in self.menu_actions else self.game.refusal(tables.structs[0], move)

    def describe(self) -> dict[str, Any]:
        """The whole table as JSON-ready data, hidden cards included.

        >>> hands = env.describe()["hands"]
        """
        return self._tables_for("describe").describe(0)

    def state(self) -> Floats:
        """The whole table as a flat array in `state_space`, hidden cards included.

        >>> hands = env.game.state.read(env.state()).hands
        """
        return self._tables_for("state").state(0)

    def render(self) -> Any:
        """Show every hand and the last move, in the env's `render_mode`.

        >>> text = env.render()
        """
        return api.frame(self._tables_for("render"), 0, self.render_mode)


class EverySeat(OneTable):
    """The methods of an env in which the caller plays every seat of one table."""

    possible_agents: list[str]

    def _seat_of(self, agent: str) -> int:
        if not isinstance(agent, str) or agent not in self.possible_agents:
            raise unknown("agent", agent, self.possible_agents)
        return self.possible_agents.index(agent)

    def history(self, agent: str) -> list[Event]:
        """All the events of the episode, the oldest first, as `agent` saw them.

        >>> env.history("player_1")[1]
        Event(kind='deal', seat=0, card=None, other=None, number=None)
        """
        return self._tables_for("history").whole_history(self._seat_of(agent))


class ManyTables(Displayed):
    """The methods of an env with many tables."""

    def describe(self, table: int) -> dict[str, Any]:
        """The whole of table number `table` as JSON-ready data, hidden cards included.

        >>> hands = envs.describe(3)["hands"]
        """
        return self._tables_for("describe").describe(table)

    def state(self, table: int) -> Floats:
        """The whole of table number `table` as a flat array, hidden cards included.

        >>> state = envs.state(3)
        """
        return self._tables_for("state").state(table)


class Restorable(Displayed):
    """An env whose inner objects are never pickled: they are built again, and given their state."""

    _inner: ClassVar[tuple[str, ...]]  # The attributes that `_build` makes.
    _state_paths: ClassVar[dict[str, str]]  # By its name in a pickle, where each part of that is.

    def _build(
        self, tables: int, illegal: Any, skip_forced: bool, history: int, menu: bool, threads: int
    ) -> None:
        raise NotImplementedError

    def _start_with(
        self, tables: int, illegal: Any, skip_forced: bool, history: int, menu: bool, threads: int
    ) -> None:
        self._arguments: dict[str, Any] = {
            "tables": tables,
            "illegal": illegal,
            "skip_forced": flag("skip_forced", skip_forced),
            "history": checked_length(history),
            "menu": flag("menu", menu),
            "threads": threads,
        }
        self._build(**self._arguments)

    def __getstate__(self) -> dict[str, Any]:
        stored = {name: attrgetter(path)(self) for name, path in self._state_paths.items()}
        outer = {name: each for name, each in vars(self).items() if name not in self._inner}
        return outer | {"_stored": stored}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migration.env_state(state))
        self._arguments = {"threads": 1} | self._arguments  # Older pickles have none.
        self._build(**self._arguments)
        for name, value in vars(self).pop("_stored").items():
            owner, _, attribute = self._state_paths[name].rpartition(".")
            # Some picklers hand arrays back read-only.
            value = value.copy() if isinstance(value, np.ndarray) else value
            setattr(attrgetter(owner)(self), attribute, value)
