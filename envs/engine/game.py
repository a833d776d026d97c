"""`Game`: the interface between one game's rules and the APIs, which all games share."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from cardnight import migration
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints
from cardnight.envs.compiled.compiling import Struct, entry_point
from cardnight.envs.engine import events
from cardnight.envs.engine.episode import PLAYING
from cardnight.envs.engine.events import EVERYONE, Event, EventKinds
from cardnight.envs.engine.kernels import Kernels, build_kernels
from cardnight.envs.engine.options import Options
from cardnight.envs.language.wording import Wording
from cardnight.envs.layouts.layout import Layout
from cardnight.envs.layouts.menu import Menu
from cardnight.envs.rendering.scene import Scene
from cardnight.errors import IllegalMoveError, InputError


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """One game's rules, layouts and wording. The engine's limits are 63 actions, 63 different
    cards, 15 seats and 31 kinds of event, which are checked here. The kernels check two more: a
    step may report at most 128 events, and may give rewards only if it ends a round. An event's
    `number` is from 0 to 4,094, which nothing checks.
    """

    name: str  # As typed on the command line.
    title: str
    version: int
    options: type[Options]
    table: np.dtype[Any]
    view: Layout
    state: Layout
    action_names: tuple[str, ...]
    idle_action: int  # Offered to a learner whose game ended before it could move.
    default_opponent: str
    # Compiled rules.
    start: Callable[[Struct], None]
    step: Callable[[Struct, int], None]
    observe: Callable[[Struct, int, Floats], None]
    # Plain Python.
    set_rules: Callable[[Struct, Any], None]
    card_names: Callable[[Any], Sequence[str]]
    deck: Callable[[Any], list[int]]
    write_state: Callable[[Struct, Struct], None]
    describe: Callable[[Struct], dict[str, Any]]
    scene: Callable[[dict[str, Any]], Scene]
    why_illegal: Callable[[Struct, int], str]
    events: EventKinds
    # These two rebuild a table from an observation, for `text` and `sample_worlds`.
    options_in: Callable[[Struct], Options]
    lay_out: Callable[[Struct, Struct, int], bool]
    wording: type[Wording]
    menu: Menu
    rule_sets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # For `--rules NAME`.
    random_rules: Callable[[int], dict[str, Any]] | None = None

    def __post_init__(self) -> None:
        limits = {
            "actions": (self.actions, bitset.CAPACITY),
            "different cards": (len(self.card_names(self.options())), events.MOST_CARDS),
            "seats": (self.seats, events.MOST_SEATS),
            "kinds of event": (len(self.events), events.MOST_KINDS),
        }
        for what, (count, most) in limits.items():
            if count > most:
                raise InputError(f"{self.title} has {count} {what}, and the limit is {most}")

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    @property
    def env_name(self) -> str:
        return f"{self.name.replace('-', '_')}_v{self.version}"

    @property
    def gymnasium_id(self) -> str:
        return f"cardnight/{self.title.replace(' ', '')}-v{self.version}"

    @cached_property
    def actions(self) -> int:
        return len(self.action_names)

    @property
    def seats(self) -> int:
        """The most players that the game allows."""
        return int(self.table["rewards"].shape[0])

    @cached_property
    def kernels(self) -> Kernels:
        rules = self.start, self.step, self.observe
        sizes = self.view.form(True).size, self.view.size
        return build_kernels(self.env_name, self.actions, *rules, *sizes)

    @cached_property
    def reporting_table(self) -> np.dtype[Any]:
        return events.reporting(self.table)

    @cached_property
    def step_one(self) -> Callable[..., tuple[int, int]]:
        """`kernels.step_one` for a table with events. Type dispatch would double a call's time."""
        structs = np.empty(1, self.reporting_table)
        view, mask = np.empty(1, np.float32), np.empty(1, np.int8)
        return entry_point(self.kernels.step_one, structs, 0, view, mask)

    def sizes(self, menu: bool, shows_rules: bool = False) -> tuple[int, int]:
        """The length of an observation, and the number of actions."""
        if menu:
            return self.menu.size, self.menu.length
        return self.view.form(shows_rules).size, self.actions

    def options_from(self, values: Mapping[str, Any]) -> Options:
        return self.options.of(values, f"{self.title} option")

    def in_words(self, options: Options) -> str:
        others = {**options.changed(), "players": None}
        named = (_in_words(name, value) for name, value in others.items() if name != "players")
        return ", ".join([self.title, f"{options.players} players", *named])

    def new_table(self, options: Options) -> Array:
        """An array of one table under these rules, not yet dealt."""
        tables = np.zeros(1, self.table)
        table = tables[0]
        table.players = options.players
        table.max_steps = options.max_steps
        table.shows_rules = options.shows_rules
        table.deck_size = len(self.deck(options))
        self.set_rules(table, options)
        return tables

    def new_tables(self, rule_sets: Sequence[Options], count: int) -> Array:
        """`count` tables, not yet dealt, which take the `rule_sets` in turn."""
        kinds = np.concatenate([*map(self.new_table, rule_sets)], dtype=self.table)
        return kinds[np.arange(count) % len(kinds)]

    def converted(self, structs: Array, rule_sets: Sequence[Options], reports: bool) -> Array:
        """`structs` in today's dtype, with or without events. Any rule that they lack is set."""
        dtype = self.reporting_table if reports else self.table
        if structs.dtype != dtype:
            parts = self.new_tables(rule_sets, len(structs)), structs
            structs = np.zeros(len(structs), dtype)
            for part in parts:
                for name in part.dtype.names or ():
                    structs[migration.RENAMED.get(name, name)] = part[name]
        # Numba dispatches much faster on the same dtype object than on an equal one.
        return np.require(structs, requirements=["C", "A", "W"]).view(dtype)

    def stack_deck(self, table: Struct, options: Options, deck: object) -> None:
        """Have the next deal use `deck`: the names of all the cards, top card first."""
        if isinstance(deck, np.ndarray):
            deck = deck.tolist()
        if not isinstance(deck, list | tuple) or not all(isinstance(name, str) for name in deck):
            raise InputError("deck must be a list of card names, such as ['7H', 'TS', ...]")
        names = self.card_names(options)
        whole, given = Counter(names[card] for card in self.deck(options)), Counter(deck)
        faults = {"missing": whole - given, "not in this deck, or too often": given - whole}
        if given != whole:
            listed = (f"{why}: {' '.join(cards)}" for why, cards in faults.items() if cards)
            raise InputError(f"deck must be all {whole.total()} cards; {'; '.join(listed)}")
        table.stock[: len(deck)] = [names.index(name) for name in reversed(deck)]
        table.stacked = True

    def checked_action(self, action: Any, menu: bool = False) -> int:
        """`action` as a plain integer. Raises unless it is in the action space."""
        count = self.menu.length if menu else self.actions
        if getattr(action, "ndim", None) == 0:  # A scalar of NumPy, PyTorch or JAX.
            action = action.item()
        if type(action) is not int or not 0 <= action < count:
            raise InputError(f"an action is a whole number from 0 to {count - 1}, not {action!r}")
        return action

    def checked_actions(self, actions: Any, count: int) -> Array:
        """One integer for each of `count` tables. Whether they are legal is checked later."""
        try:
            array = np.asarray(actions)
        except (TypeError, ValueError) as error:
            raise InputError(f"expected {count} whole numbers as actions: {error}") from None
        if array.shape != (count,) or array.dtype.kind not in "iu":
            raise InputError(
                f"expected {count} whole numbers, one action for each table, "
                f"not {array.dtype} of shape {array.shape}"
            )
        return array.astype(np.int64)

    def require_in_space(self, actions: Ints, menu: bool) -> None:
        outside = (actions < 0) | (actions >= self.sizes(menu)[1])
        if outside.any():
            self.checked_action(actions[outside][0], menu)

    def last_step(self, table: Struct, options: Options, observer: int = EVERYONE) -> list[Event]:
        """What `observer` saw in the last step, or the first deal. The table must report events."""
        span = range(table.step_began, table.reported)
        return events.read(table.events, span, observer, self.events, self.card_names(options))

    def refusal(self, table: Struct, action: int) -> str | None:
        """Why the seat to act may not make this move, or `None` if it may."""
        if table.status != PLAYING:
            return "The game is over."
        return None if bitset.has(table.legal, action) else self.why_illegal(table, action)

    def illegal_move(self, action: int, legal: int, where: str) -> IllegalMoveError:
        choices = ", ".join(self._label(move) for move in bitset.members_of(legal))
        return IllegalMoveError(
            f"action {self._label(action)} is illegal {where}; the legal moves are {choices}"
        )

    def _label(self, action: int) -> str:
        known = 0 <= action < self.actions
        return f"{action} ({self.action_names[action] if known else 'no such action'})"


def _in_words(name: str, value: object) -> str:
    if isinstance(value, bool):
        return name if value else f"no {name}"
    if isinstance(value, dict):
        value = [f"{key}={each.replace(' ', '')}" for key, each in value.items()]
    return f"{name} {' '.join(value) if isinstance(value, list) else value}"
