"""What the single-agent APIs share: their arguments, their opponents and their resets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from gymnasium import spaces

from cardnight.envs import api
from cardnight.envs.compiled.arrays import Ints, Masks
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.history import checked_length
from cardnight.envs.engine.options import Options
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules, game_named
from cardnight.envs.mix import Mix, checked_mix, rule_sets
from cardnight.envs.seats.learner_seats import LearnerSeats
from cardnight.envs.seats.seating import Player
from cardnight.errors import AgentError, InputError
from cardnight.validation import flag

Info = dict[str, Any]
Seeds = int | dict[int, int] | None  # One seed for all tables, or seeds by table index.


class FixedOpponents:
    """The `opponents` argument: one agent for all other seats, or one per seat, going left."""

    def __init__(self, game: Game, options: Options, opponents: Any, mix: Mix = ()) -> None:
        opponents = game.default_opponent if opponents is None else opponents
        given = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        if len(given) not in (1, options.players - 1):
            raise InputError(
                f"opponents must be one agent, or one for each of the {options.players - 1} "
                f"other seats, not {len(given)}"
            )
        # `envs` must not import `agents` at module level, since `agents` imports `envs`.
        from cardnight.agents import load_agent

        self._agents = [load_agent(each, Rules(game, options, mix)) for each in given]

    def agents(self, seed: int | None) -> Sequence[Player]:
        """The opponents. A `seed` reseeds each of them, so that it fixes the whole game."""
        if seed is not None:
            for number, agent in enumerate(self._agents):
                agent.reseed(derive_seed(seed, Purpose.AGENTS, number))
        return self._agents

    def choose(self, _generator: np.random.Generator, _tables: int) -> Ints:
        return np.arange(len(self._agents))


class AgainstAgents(api.Displayed):
    """The base of the single-agent envs. `_masks` is `None` while no game is in play."""

    mix: Mix = ()

    def _set_up(
        self,
        game: str,
        count: int,
        whole_history: bool,
        /,
        opponents: Any = None,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        skip_forced: bool = False,
        history: int = 0,
        menu: bool = False,
        mix: Sequence[Mapping[str, Any]] = (),
        **options: Any,
    ) -> None:
        self.game, self.mix = game_named(game), checked_mix(mix)
        in_force = rule_sets(self.game, self.game.options_from(options), self.mix, count)
        self.options = in_force[0]
        self.render_mode = api.checked_render_mode(render_mode)
        skip_forced = flag("skip_forced", skip_forced)
        self._seats = LearnerSeats(self.game, in_force, count, illegal, skip_forced)
        self._seats.tables.use_menu(menu)
        if (length := checked_length(history)) or whole_history or render_mode:
            self._seats.tables.keep_events(length, whole_history)
        self._opponents = FixedOpponents(self.game, self.options, opponents, self.mix)
        self._masks: Masks | None = None

    def _new_spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        seen, actions = api.spaces_of(self._seats.tables, self.options)
        if self.mix:
            vars(seen["observation"])[api.RULES_OF_SPACE]["mix"] = self.mix
        return spaces.Dict(seen) if "history" in seen else seen["observation"], actions

    def _reset(self, seed: Seeds, options: Info | None, indices: Ints) -> None:
        self._prepare(seed, options, indices)
        self._seats.deal(indices)

    def _prepare(self, seed: Seeds, options: Info | None, indices: Ints) -> None:
        """Apply the seed and the reset options to these tables, but do not deal yet."""
        seats, choose = self._seats, self._opponents.choose
        api.apply_reset_options(seats.tables, options, indices)  # First, as it may raise.
        self._masks = None
        if isinstance(seed, dict):
            shared = next(iter(seed.values()), None) if len(indices) == len(seats.tables) else None
            seats.prepare(None, self._agents(shared), choose)
            seats.seed_each(seed)
        else:
            seats.prepare(seed, self._agents(seed), choose)

    def _agents(self, seed: int | None) -> Sequence[Player]:
        if seed is None and not self._seats.is_seeded:
            seed = derive_seed(None)  # Or copies of a new env would have identical opponents.
        return self._opponents.agents(seed)

    @contextmanager
    def _game_ends_if_an_agent_fails(self) -> Iterator[None]:
        """Require a reset after an agent fails, or the next step would move in the agent's seat."""
        try:
            yield
        except AgentError:
            self._masks = None
            raise

    def _show(self, indices: Ints) -> tuple[Any, Masks]:
        return self._seats.show(indices)

    def _show_all(self) -> Any:
        observations, self._masks = self._show(self._seats.tables.all)
        if self.render_mode == "human":
            self._frames()
        return observations

    def _current_masks(self, call: str) -> Masks:
        if self._masks is None:
            raise api.not_in_play(call)
        return self._masks.copy()

    def _describe(self, table: int) -> Info:
        self._current_masks("describe")
        return self._seats.tables.describe(table)

    def _frames(self) -> tuple[Any, ...]:
        self._current_masks("render")
        tables = self._seats.tables
        return tuple(api.frame(tables, index, self.render_mode) for index in range(len(tables)))

    def _menu_actions(self, tables: Tables) -> Ints:
        legal = np.where(self._seats.ended, 0, tables.legal_moves())
        return self.game.menu.actions_among(legal)

    def _dealt_tables(self) -> Any:
        return None if self._masks is None else self._seats.tables


def rows_of(observations: Any) -> Any:
    """Iterate over batched observations by table. With a history, each observation is a dict."""
    if isinstance(observations, dict):
        rows = zip(*observations.values(), strict=True)
        return (dict(zip(observations, row, strict=True)) for row in rows)
    return iter(observations)
