"""What a game gives the adapters, which are written once for all games."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cardnight.envs import bitset
from cardnight.envs.arrays import Array, Floats
from cardnight.envs.compiling import Record
from cardnight.envs.kernels import Kernels, build_kernels
from cardnight.envs.layout import Layout
from cardnight.envs.options import Options
from cardnight.envs.scene import Scene
from cardnight.errors import IllegalMoveError, InputError

if TYPE_CHECKING:
    from cardnight.envs.aec import CardEnv


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    name: str  # As the commands take it.
    title: str
    version: int
    options: type[Options]
    table: np.dtype[Any]
    view: Layout
    state: Layout
    action_names: tuple[str, ...]
    idle_action: int  # Offered to a lone seat whose game ended before it could move.
    default_opponent: str
    # Compiled rules.
    start: Callable[[Record], None]
    step: Callable[[Record, int], None]
    observe: Callable[[Record, int, Floats], None]
    # Plain Python.
    set_rules: Callable[[Record, Any], None]
    card_names: Callable[[Any], Sequence[str]]
    deck: Callable[[Any], list[int]]
    write_state: Callable[[Record, Record], None]
    describe: Callable[[Record], dict[str, Any]]
    scene: Callable[[dict[str, Any]], Scene]

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        from cardnight.envs.games import game_named

        return game_named, (self.name,)

    @property
    def env_name(self) -> str:
        return f"{self.name.replace('-', '_')}_v{self.version}"

    @cached_property
    def actions(self) -> int:
        return len(self.action_names)

    @cached_property
    def kernels(self) -> Kernels:
        return build_kernels(self.env_name, self.actions, self.start, self.step, self.observe)

    def options_from(self, values: Mapping[str, Any]) -> Options:
        return self.options.of(values, f"{self.title} option")

    def new_table(self, options: Options) -> Array:
        """An array of one table under these rules, not yet dealt."""
        tables = np.zeros(1, self.table)
        table = tables[0]
        table.players = options.players
        table.max_steps = options.max_steps
        table.deck_size = len(self.deck(options))
        self.set_rules(table, options)
        return tables

    def stack_deck(self, table: Record, options: Options, deck: object) -> None:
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

    def checked_action(self, action: Any) -> int:
        """A member of the action space, as a plain integer."""
        if getattr(action, "ndim", None) == 0:  # A scalar of NumPy, PyTorch or JAX.
            action = action.item()
        if type(action) is not int or not 0 <= action < self.actions:
            raise InputError(
                f"an action is a whole number from 0 to {self.actions - 1}, not {action!r}"
            )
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

    def illegal_move(self, action: int, legal: int, where: str) -> IllegalMoveError:
        choices = ", ".join(self._label(move) for move in bitset.members_of(legal))
        return IllegalMoveError(
            f"action {self._label(action)} is illegal {where}; the legal moves are {choices}"
        )

    def _label(self, action: int) -> str:
        known = 0 <= action < self.actions
        return f"{action} ({self.action_names[action] if known else 'no such action'})"


@dataclass(frozen=True)
class Rules:
    """A game and its options: all that `load_agent` needs to know of an env."""

    game: Game
    options: Options

    @classmethod
    def of(cls, env: Any) -> "Rules":
        """The rules of any env, batch or `Rules`, through any wrappers."""
        inner = getattr(env, "unwrapped", env)
        if not isinstance(getattr(inner, "game", None), Game):
            raise InputError(f"expected a cardnight env or batch, not {type(env).__name__}")
        return cls(inner.game, inner.options)

    def env(self, **arguments: Any) -> "CardEnv":
        from cardnight.envs.aec import CardEnv

        return CardEnv(self.game, **arguments, **self.options.as_dict())

    def __str__(self) -> str:
        others = {**self.options.changed(), "players": None}
        named = (_in_words(name, value) for name, value in others.items() if name != "players")
        return ", ".join([self.game.title, f"{self.options.players} players", *named])


def _in_words(name: str, value: object) -> str:
    if value is True:
        return name
    return f"{name} {' '.join(value) if isinstance(value, list) else value}"
