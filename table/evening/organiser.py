"""The agents that can take a seat, and setting a game up with them."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cardnight.agents import Agent, agent_names, find_runs, load_agent, rules_of
from cardnight.agents.labels import label_of
from cardnight.agents.loading import CHAMPION, is_stored
from cardnight.agents.weights_file import RUNS_FOLDER
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.games import Rules
from cardnight.envs.records import MAX_AGENT_LENGTH, GameRecord, HandOver, Seat
from cardnight.errors import InputError, blamed_on, unknown
from cardnight.storage import typed_path
from cardnight.table.game.coach import Coach
from cardnight.table.game.table_game import Notice, TableGame
from cardnight.table.presenters import PRESENTERS

DEFAULT_AGENT = CHAMPION
MAX_RUNS = 50
LEVELS = {"random": "Easiest", CHAMPION: "Very hard"} | {
    name: level for presenter in PRESENTERS.values() for name, level in presenter.levels.items()
}
HOW_HARD = ("Easy", "Medium", "Hard", "Very hard")  # The levels that the start screen offers.
FAIR_AGENT = next(name for name, level in LEVELS.items() if level == "Medium")  # For a newcomer.
_SEED_BITS = 53  # Any JSON reader keeps a number of this size exact.


@dataclass(frozen=True)
class ListedAgent:
    """An agent that can take a seat. Pages and stored games name its `label`, never its path."""

    label: str
    source: str | Path
    own: bool = False
    trained: Rules | None = None


class Organiser:
    """Sets games up. Its agents are the built-in ones, the user's runs, and any from `--vs`."""

    def __init__(self, seed: int | None = None, runs: Path = RUNS_FOLDER) -> None:
        if seed is not None:
            derive_seed(seed)  # Refuse a bad seed now.
        self._seeds = None if seed is None else count(seed)
        self._runs = runs
        self._known = {
            game: {name: ListedAgent(name, name) for name in agent_names(game)}
            for game in PRESENTERS
        }

    def add_agent(self, agent: str, rules: Rules) -> str:
        """List an agent from the command line, which may be any path or module. Gives its label."""
        name, known = load_agent(agent, rules).name, self._known[rules.game]
        if name in agent_names(rules.game) and not is_stored(agent):
            return name
        label = _label(agent, [each.label for each in known.values() if each.source != agent])
        known[label] = ListedAgent(label, agent, True, rules_of(agent))
        return label

    def agents(self, game: Game) -> dict[str, ListedAgent]:
        """Every agent for this game, by label, easiest first. Each call searches for runs again."""
        listing = {**self._known[game]}
        given = {typed_path(listed.source).resolve() for listed in listing.values() if listed.own}
        for run in find_runs(self._runs, in_sweeps=True)[:MAX_RUNS]:
            try:
                trained = rules_of(run)
            except (InputError, OSError):
                continue  # One damaged run must not keep the others from the table.
            if trained and trained.game is game and run.resolve() not in given:
                label = _label(run, listing, len(run.relative_to(self._runs).parts))
                listing[label] = ListedAgent(label, run, True, trained)
        return listing

    def _find(self, game: Game, label: str) -> ListedAgent | None:
        return self._known[game].get(label) or self.agents(game).get(label)

    def listed(self, game: Game, label: str) -> ListedAgent:
        """The agent with this label, else `champion`. A label itself is never loaded."""
        return self._find(game, label) or self._known[game][DEFAULT_AGENT]

    def knows(self, label: str, *games: Game) -> bool:
        return any(self._find(game, label) for game in games)

    def require(self, label: str, *games: Game) -> None:
        if not self.knows(label, *games):
            raise unknown("agent", label, self.agents(games[0]))

    def levels(self, game: Game) -> dict[str, str]:
        """The agent that stands for each level that the game has."""
        names = [*reversed(agent_names(game)), DEFAULT_AGENT]  # The last of a level stands for it.
        by_level = {LEVELS.get(name): name for name in names}
        return {level: by_level[level] for level in HOW_HARD if level in by_level}

    def fitting(self, game: Game, label: str) -> str:
        """The agent itself or, if it plays only another game, the hardest that is no harder."""
        if self._find(game, label):
            return label
        level = LEVELS.get(label)
        no_harder = HOW_HARD[: HOW_HARD.index(level) + 1] if level in HOW_HARD else HOW_HARD
        return [agent for each, agent in self.levels(game).items() if each in no_harder][-1]

    def new_game(
        self, rules: Rules, seats: Sequence[Seat], hand_overs: Sequence[HandOver] = ()
    ) -> TableGame:
        seed = secrets.randbits(_SEED_BITS) if self._seeds is None else next(self._seeds)
        return self.play_on(GameRecord(rules, seed, (*seats,), hand_overs=(*hand_overs,)))

    def play_on(
        self, record: GameRecord, notices: Sequence[Notice] = (), coach: str | None = None
    ) -> TableGame:
        """Continue from where the record stops. `champion` replaces any agent that is not here."""
        rules, labels = record.rules, map(record.agent_in, range(len(record.seats)))
        wanted = {seat: label for seat, label in enumerate(labels) if label}
        seated = {seat: self.listed(rules.game, label) for seat, label in wanted.items()}
        opponents = {seat: seated[seat] for seat in seated if seat not in record.people}
        # An agent's seed is a hash of the deal's, so that the agent cannot work out the cards.
        agents = {
            listed: load_agent(listed.source, rules, derive_seed(record.seed, Purpose.AGENTS, n))
            for n, listed in enumerate(dict.fromkeys(opponents.values()))
        }
        # Someone who plays against their own agent wants to know what that agent thinks.
        own = (listed.label for listed in opponents.values() if listed.own and record.people)
        coach = coach or next(own, DEFAULT_AGENT)
        players = {
            seat: self._taking_over(record, seat, seated[seat])
            for seat in seated.keys() - opponents
        }
        for seat, listed in opponents.items():
            with blamed_on(listed.label):  # In mid-game, `Board.player_of` makes the player.
                players[seat] = agents[listed] if record.moves else agents[listed].new_game()
        game = TableGame(record, players, self._coach(rules, coach), notices=notices)
        for seat, listed in seated.items():
            if listed.label != wanted[seat] and not game.finished:
                game.hand_over(seat, players[seat], listed.label)
                game.announce(f"{wanted[seat]} is not here, so {listed.label} plays in its place.")
        if game.coach.name != coach and not game.finished:
            game.announce(f"{coach} is not here, so {game.coach.name} is the coach.")
        return game

    def hand_over(self, game: TableGame, seat: int, label: str | None) -> None:
        """Give a seat to the agent with this label or, with `None`, back to its person."""
        name = game.seats[seat].name
        if label is None:
            game.hand_over(seat, None, None)
            return game.announce(f"{name} has the seat back.")
        listed = self.listed(game.rules.game, label)
        game.hand_over(seat, self._taking_over(game.record(), seat, listed), listed.label)
        game.announce(f"{listed.label} plays for {name}.")

    def _taking_over(self, record: GameRecord, seat: int, listed: ListedAgent) -> Agent:
        seed = derive_seed(record.seed, Purpose.AGENTS, len(record.seats) + seat)
        return load_agent(listed.source, record.rules, seed)

    def replay(self, record: GameRecord, coach: str = DEFAULT_AGENT) -> TableGame:
        return TableGame(record, {}, self._coach(record.rules, coach), is_replay=True)

    def _coach(self, rules: Rules, label: str) -> Coach:
        listed = self.listed(rules.game, label)
        return Coach(listed.label, load_agent(listed.source, rules, 0))


def _label(source: str | Path, taken: Collection[str], parts: int = 1) -> str:
    """The shortest ending of the path that is not taken, or else that with a number."""
    labels = [label_of(str(source), parts=more) for more in range(parts, parts + 4)]
    labels += [f"{n} {labels[0]}"[:MAX_AGENT_LENGTH] for n in range(2, len(taken) + 2)]
    return next(label for label in labels if label not in taken)


def level_of(label: str | None, rules: Rules) -> str | None:
    """How hard a built-in agent is. In a game of pure chance, which has no levels, it is ""."""
    return LEVELS[label] * (not rules.options.pure_chance) if label in LEVELS else None
