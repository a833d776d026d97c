"""The kinds of evaluation. Each chooses the line-ups to play, and summarises their results."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import Any

from cardnight.agents import Agent, load_agent
from cardnight.agents.isolated import ERROR, ILLEGAL, Isolated, is_own
from cardnight.agents.loading import names_a_factory, names_a_saved_agent
from cardnight.envs.engine.seeds import Purpose
from cardnight.errors import InputError
from cardnight.evaluation.forfeits import Conduct
from cardnight.evaluation.matches import Block, Lineup, Progress, Tally, play
from cardnight.evaluation.results import Comparison, Evaluation, Rating, Result
from cardnight.evaluation.saved_games import Keep
from cardnight.evaluation.statistics import wilson
from cardnight.evaluation.workers import IN_PROCESS, Workers
from cardnight.evaluation.wrappers import rules_to_score
from cardnight.validation import one_of, real_number

ON_A_FAULT = ("raise", "forfeit")
DEFAULT_GAMES = 100_000
DEFAULT_SLOW_GAMES = 200


@dataclass
class Contest:
    """Evaluates agents, on deals that training never uses. An agent is whatever `load_agent` takes.

    Args:
        rules: Any env or batch with one rule set, and with no wrapper that changes the game.
        games: How many each line-up plays: by default 100,000, or 200 if an agent is `slow`.
        seed: Fixes the deals and the agents' random choices.
        workers: Where the games are played. By default, in this process.
        progress: A callback, called with the number of games played and the total.
        purpose: Which of the seed's independent random streams the deals come from.
        illegal: On an illegal or unreadable move, "raise" an error or "forfeit" that game.
        keep: A `Keep`, which says which games to save in the `Evaluation`'s `games`.
        errors: If an agent raises an exception or does not load, "raise" or "forfeit".
        move_time: The seconds within which your own agents must move, or else forfeit that game.

    >>> contest = Contest(crazy_eights_v0.env(), games=200)
    """

    rules: Any
    games: int | None = None
    seed: int = 0
    workers: Workers = IN_PROCESS
    progress: Progress | None = None
    purpose: Purpose = Purpose.EVALUATION
    illegal: str = "raise"
    keep: Keep | None = None
    errors: str = "raise"
    move_time: float | None = None
    _loaded: dict[object, Agent] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.rules = rules_to_score(self.rules, "Contest")
        self.illegal = one_of("value of illegal", self.illegal, ON_A_FAULT)
        self.errors = one_of("value of errors", self.errors, ON_A_FAULT)
        if self.move_time is not None:
            real_number("the move time", self.move_time, 0.001, 3600)
        if self.keep and self.purpose != Purpose.EVALUATION:
            raise InputError("only an evaluation's deals can be kept")

    def versus(self, agent: Any, opponents: Any) -> Evaluation:
        """Play `agent` against each of `opponents` in turn, with that opponent in all other seats.

        `opponents` is a list, or one agent.

        >>> win_rate = contest.versus("heuristic", ["random"]).results[0].win_rate
        """
        lineups = [self._alone_against(agent, opponent) for opponent in _listed(opponents)]
        tally = self._play(lineups)
        results = [_result(tally, lineups, number) for number in range(len(lineups))]
        return self._evaluation(tally, lineups, results)

    def table(self, agents: Sequence[Any]) -> Evaluation:
        """Seat `agents` at one table, each to the left of the one before. An agent may repeat.

        >>> results = contest.table(["greedy", "random"]).results
        """
        lineup = [self._load(agent) for agent in _listed(agents)]
        tally = self._play([lineup])
        results = []
        for agent in dict.fromkeys(lineup):
            positions = [position for position, each in enumerate(lineup) if each is agent]
            results.append(_result(tally, [lineup], 0, positions))
        return self._evaluation(tally, [lineup], results)

    def compare(self, first: Any, second: Any, opponents: Any) -> Evaluation:
        """Test whether `first` is better than `second`: both play `opponents` on the same deals.

        >>> better = contest.compare("heuristic", "greedy", ["random"]).comparisons[0].better
        """
        lineups = [
            self._alone_against(agent, opponent)
            for opponent in _listed(opponents)
            for agent in (first, second)
        ]
        tally = self._play(lineups)
        results = [_result(tally, lineups, number) for number in range(len(lineups))]
        comparisons = [
            Comparison(
                results[number].agent,
                results[number + 1].agent,
                results[number].opponent,
                tally.sample.games,
                tally.sample.difference(tally.column(number), tally.column(number + 1)),
            )
            for number in range(0, len(lineups), 2)
        ]
        return self._evaluation(tally, lineups, results, comparisons=comparisons)

    def round_robin(self, agents: Sequence[Any]) -> Evaluation:
        """Play each of `agents` alone against each of the others, and fit Elo ratings.

        >>> ratings = contest.round_robin(["random", "greedy", "heuristic"]).ratings
        """
        field_ = list(dict.fromkeys(map(self._load, agents := _listed(agents))))
        if len(field_) < max(len(agents), 2):
            raise InputError("a round-robin needs two or more agents, each named once")
        # At a table of two, one line-up gives both agents' results.
        head_to_head = self.rules.options.players == 2
        meetings = list((combinations if head_to_head else permutations)(range(len(field_)), 2))
        lineups = [self._alone_against(field_[one], field_[other]) for one, other in meetings]
        tally = self._play(lineups)
        places = {pair: (number, 0) for number, pair in enumerate(meetings)}
        if head_to_head:
            places |= {pair[::-1]: (number, 1) for number, pair in enumerate(meetings)}
        results = [_result(tally, lineups, at[0], [at[1]]) for _, at in sorted(places.items())]
        pairs = {tally.column(*at): (pair[0], pair[1]) for pair, at in places.items()}
        # The rating of an agent that mostly forfeits is too vague to measure the others from.
        conduct = _conduct(tally, lineups)
        games = 2 * len(lineups) / len(field_) * tally.sample.games
        anchors = [n for n, each in enumerate(field_) if conduct[each.name].forfeits < games / 2]
        estimates = tally.sample.ratings(pairs, len(field_), anchors if anchors[1:] else ())
        ratings = [Rating(agent.name, elo) for agent, elo in zip(field_, estimates, strict=True)]
        ratings.sort(key=lambda rating: -rating.elo.value)
        return self._evaluation(tally, lineups, results, ratings=ratings)

    def _load(self, agent: Any) -> Agent:
        key = os.fspath(agent) if isinstance(agent, str | os.PathLike) else id(agent)
        if key not in self._loaded:
            loaded = self._new(key if isinstance(key, str) else None, agent)
            self._loaded[key] = self._loaded[id(loaded)] = loaded
        return self._loaded[key]

    @property
    def _isolates(self) -> bool:
        return self.errors == "forfeit" or self.move_time is not None

    def _new(self, name: str | None, agent: Any) -> Agent:
        if not self._isolates:
            return load_agent(agent, self.rules, self.seed).repeatable()
        if not (name and names_a_factory(name)):
            try:
                agent = load_agent(agent, self.rules, self.seed).repeatable()
            except InputError:
                if not (name and names_a_saved_agent(name)):
                    raise
            if isinstance(agent, Agent) and not is_own(agent):
                return agent
        if self.workers.ray is not None:
            raise InputError("on a Ray cluster, your own agents cannot forfeit for errors or time")
        limits = self.move_time, self.errors == "forfeit"
        return Isolated(name or agent.name, name or agent, self.rules, self.seed, *limits)

    def _alone_against(self, agent: Any, opponent: Any) -> Lineup:
        return [self._load(agent), *[self._load(opponent)] * (self.rules.options.players - 1)]

    def _play(self, lineups: Sequence[Lineup]) -> Tally:
        if not lineups:
            raise InputError("name at least one opponent")
        slow = any(agent.slow for lineup in lineups for agent in lineup)
        default = DEFAULT_SLOW_GAMES if slow else DEFAULT_GAMES
        games = default if self.games is None else self.games
        choices = {ILLEGAL: self.illegal, ERROR: self.errors}
        forfeited = frozenset(kind for kind, choice in choices.items() if choice == "forfeit")
        block = Block(self.rules, lineups, self.seed, self.purpose, forfeited, self.keep)
        return play(block, games, self.workers, self.progress)

    def _evaluation(
        self, tally: Tally, lineups: Sequence[Lineup], results: list[Result], **extras: Any
    ) -> Evaluation:
        conduct = _conduct(tally, lineups)
        if self._isolates or self.illegal == "forfeit":
            extras["forfeits"] = {name: each.forfeits for name, each in conduct.items()}
        if self._isolates:  # Otherwise a seed gives the very same report.
            extras["conduct"] = conduct
        games = [game for _, game in tally.games]
        return Evaluation(self.rules, self.seed, results, games=games, **extras)


def _listed(agents: Any) -> list[Any]:
    is_many = isinstance(agents, Iterable) and not isinstance(agents, str)
    return [*agents] if is_many else [agents]


def _conduct(tally: Tally, lineups: Sequence[Lineup]) -> dict[str, Conduct]:
    totals: dict[str, Conduct] = {}
    for lineup, row in zip(lineups, tally.conduct, strict=True):
        for agent, conduct in zip(lineup, row, strict=True):
            totals[agent.name] = totals.get(agent.name, Conduct()) + conduct
    return totals


def _result(
    tally: Tally, lineups: Sequence[Lineup], number: int, positions: Sequence[int] = (0,)
) -> Result:
    lineup, sample = lineups[number], tally.sample
    others = [agent.name for position, agent in enumerate(lineup) if position not in positions]
    name = lineup[positions[0]].name
    seat_games = sample.deals * len(positions)
    by_seat = tally.wins_by_seat[number, list(positions)].sum(axis=0)
    return Result(
        agent=name,
        opponent=", ".join(dict.fromkeys(others)) or name,
        games=sample.games,
        win_rate=sample.rate([tally.column(number, position) for position in positions]),
        points=float(tally.points[number, list(positions)].mean() / sample.games),
        round_length=float(tally.steps[number] / tally.rounds[number]),
        truncations=int(tally.truncations[number]),
        # One sample per deal keeps the interval conservative if an agent has several seats.
        by_seat=[
            wilson(wins / seat_games, sample.deals, sample.deals) for wins in by_seat.tolist()
        ],
    )
