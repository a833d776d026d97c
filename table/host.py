"""Who can be invited to a table, and setting one up."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cardnight.agents import agent_names, find_runs, load_agent, rules_of
from cardnight.agents.loading import CHAMPION
from cardnight.agents.weights_file import RUNS_FOLDER
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.options import one_of
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.games import Rules
from cardnight.errors import InputError, blamed_on
from cardnight.table.coach import Coach
from cardnight.table.games import PRESENTERS
from cardnight.table.records import GameRecord, Seat, label_of
from cardnight.table.turns import TableGame

DEFAULT_AGENT = CHAMPION
DEFAULT_NAME = "You"
MAX_RUNS = 50
ANIMALS = (
    *("Fox", "Owl", "Frog", "Cat", "Bear", "Rabbit"),
    *("Pig", "Panda", "Lion", "Mouse", "Penguin", "Koala"),
)
LEVELS = {"random": "Easiest", CHAMPION: "Very hard"} | {
    name: level for presenter in PRESENTERS.values() for name, level in presenter.levels.items()
}
_SEED_BITS = 53  # Any JSON reader keeps such a number exact.


@dataclass(frozen=True)
class Guest:
    """An agent that can take a seat. A page sees its `key` and never its `source`."""

    key: str
    name: str
    source: str | Path
    own: bool = False
    trained: Rules | None = None


class Host:
    """Knows the agents that come with the package, the user's runs, and those it was given."""

    def __init__(self, seed: int | None = None, runs: Path = RUNS_FOLDER) -> None:
        if seed is not None:
            derive_seed(seed)  # Refuse a bad seed now.
        self._seeds = None if seed is None else count(seed)
        self._runs = runs
        self._given: dict[Game, dict[str, Guest]] = {}
        self._lock = threading.Lock()

    def invite(self, agent: str, rules: Rules) -> str:
        """Add an agent from the command line, where it may be any path or module. Gives its key."""
        load_agent(agent, rules)
        if agent in agent_names(rules.game):
            return agent
        given = self._given.setdefault(rules.game, {})
        key = f"given:{len(given) + 1}"
        given[key] = Guest(key, label_of(agent), agent, True, rules_of(agent))
        return key

    def guests(self, game: Game) -> dict[str, Guest]:
        """Everyone who can play this game, easiest first. Runs are looked for afresh."""
        guests = self._known(game)
        given = {Path(guest.source).resolve() for guest in guests.values() if guest.own}
        for run in find_runs(self._runs)[:MAX_RUNS]:
            try:
                trained = rules_of(run)
            except (InputError, OSError):
                continue  # One damaged run must not keep the others from the table.
            if trained and trained.game is game and run.resolve() not in given:
                key = f"run:{label_of(str(run))}"
                guests[key] = Guest(key, label_of(str(run)), run, True, trained)
        return guests

    def _known(self, game: Game) -> dict[str, Guest]:
        built_in = {name: Guest(name, name, name) for name in agent_names(game)}
        return built_in | self._given.get(game, {})

    def new_game(
        self,
        rules: Rules,
        lineup: Sequence[object],
        name: str = DEFAULT_NAME,
        deck: Sequence[str] | None = None,
    ) -> TableGame:
        """`lineup` has a guest's key for each seat, or `None` for the person."""
        guests = self._known(rules.game)
        if any(key not in (None, *guests) for key in lineup):
            guests = self.guests(rules.game)
        if len(lineup) != rules.options.players:
            raise InputError(f"name {rules.options.players} seats, not {len(lineup)}")
        seated = {
            seat: guests[one_of("agent", key, list(guests))]
            for seat, key in enumerate(lineup)
            if key is not None
        }
        animals = iter(animal for animal in ANIMALS if animal != name or None not in lineup)
        seats = tuple(
            Seat(next(animals), seated[seat].name) if seat in seated else Seat(name, None)
            for seat in range(len(lineup))
        )
        with self._lock:
            seed = secrets.randbits(_SEED_BITS) if self._seeds is None else next(self._seeds)
        # An agent's seed is far from the deal's, so that it cannot tell the cards.
        agents = {
            guest: load_agent(guest.source, rules, derive_seed(seed, Purpose.AGENTS, number))
            for number, guest in enumerate(dict.fromkeys(seated.values()))
        }
        # Someone who plays against their own agent wants to know what that agent thinks.
        own = [guest for guest in seated.values() if guest.own and None in lineup]
        coach = _coach(own[0] if own else guests[DEFAULT_AGENT], rules)
        start = GameRecord(rules, seed, seats, deck=deck)
        players = {}
        for seat, guest in seated.items():
            with blamed_on(guest.name):
                players[seat] = agents[guest].new_game()
        return TableGame(start, players, coach)

    def replay(self, record: GameRecord, coach: str = DEFAULT_AGENT) -> TableGame:
        """`coach` is a guest's key. No agent that a record names is ever loaded."""
        return TableGame(record, {}, _coach(self._known(record.rules.game)[coach], record.rules))


def _coach(guest: Guest, rules: Rules) -> Coach:
    return Coach(guest.name, load_agent(guest.source, rules, 0))
