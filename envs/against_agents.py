"""What the single-agent APIs share: their arguments, their opponents and their resets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from cardnight import migration
from cardnight.envs import api
from cardnight.envs.bases import Restorable
from cardnight.envs.compiled.arrays import Ints, Masks
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules, game_named
from cardnight.envs.mix import Mix, checked_mix, rule_sets
from cardnight.envs.seats.learner_seats import LearnerSeats
from cardnight.errors import AgentError, InputError

Info = dict[str, Any]
Seeds = int | dict[int, int] | None  # One seed for all tables, or seeds by table index.


FixedOpponents = migration.Inner  # Pickles of releases up to 0.2.0 name this.


class AgainstAgents(Restorable):
    """The base of the single-agent envs. `_masks` is `None` while no game is in play."""

    mix: Mix = ()
    _keeps_whole_history = False
    _inner = ("_seats",)
    _state_paths: ClassVar = {
        "tables": "_seats.tables.stored",
        "seats": "_seats.seats",
        "ended": "_seats.ended",
        "generator": "_seats._generator",
        "own_generators": "_seats._own_generators",
        "opponents": "_seats.seating.agents",
        "players": "_seats.seating._players",
        "lineups": "_seats.seating.lineups",
        "earned": "_seats.seating.earned",
        "rngs": "_seats.seating.rngs",
    }

    def _set_up(
        self,
        game: str,
        tables: int,
        threads: int,
        /,
        opponents: Any = None,
        render_mode: str | None = None,
        illegal: str | None = None,
        skip_forced: bool = False,
        history: int = 0,
        menu: bool = False,
        mix: Sequence[Mapping[str, Any]] = (),
        **options: Any,
    ) -> None:
        self.game, self.mix = game_named(game), checked_mix(mix)
        self.options = self.game.options_from(options)
        self.render_mode = api.checked_render_mode(render_mode)
        self._start_with(tables, illegal, skip_forced, history, menu, threads)
        self._masks: Masks | None = None
        opponents = self.game.default_opponent if opponents is None else opponents
        given = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        if len(given) not in (1, others := self.options.players - 1):
            raise InputError(
                f"opponents must be one agent, or one for each of the {others} other seats, "
                f"not {len(given)}"
            )
        # `envs` must not import `agents` at module level, since `agents` imports `envs`.
        from cardnight.agents import load_agent

        rules = Rules(self.game, self.options, self.mix)
        self._seats.seating.agents = [load_agent(each, rules) for each in given]

    def _build(
        self, tables: int, illegal: Any, skip_forced: bool, history: int, menu: bool, threads: int
    ) -> None:
        in_force = rule_sets(self.game, self.options, self.mix, tables)
        self.options = in_force[0]
        dealt = Tables(self.game, in_force, tables, menu, threads)
        self._seats = LearnerSeats(dealt, illegal, skip_forced)
        if history or self._keeps_whole_history or self.render_mode:
            self._seats.tables.keep_events(history, self._keeps_whole_history)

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
        seats = self._seats
        api.apply_reset_options(seats.tables, options, indices)  # First, as it may raise.
        self._masks = None
        if isinstance(seed, dict):
            is_all = len(indices) == len(seats.tables)
            self._seed_opponents(next(iter(seed.values()), None) if is_all else None)
            seats.seed(None)
            seats.seed_each(seed)
        else:
            self._seed_opponents(seed)
            seats.seed(seed)

    def _seed_opponents(self, seed: int | None) -> None:
        # Without the first seeding, copies of a new env would have identical opponents.
        if seed is not None or not self._seats.is_seeded:
            for number, agent in enumerate(self._seats.seating.agents):
                agent.reseed(derive_seed(seed, Purpose.AGENTS, number))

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

    def _frames(self) -> tuple[Any, ...]:
        tables = self._tables_for("render")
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
