"""The kinds of evaluation. Each chooses the line-ups to play, and summarises their results."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, permutations
from typing import Any

from cardnight.agents import Agent, load_agent
from cardnight.agents.isolated import ERROR, ILLEGAL, Isolated, is_own
from cardnight.agents.loading import name_of, names_a_factory, names_a_saved_agent
from cardnight.envs.engine.seeds import Purpose
from cardnight.errors import InputError
from cardnight.evaluation.entrants import Entrant, Entry, entrants, entries
from cardnight.evaluation.matches import Block, Lineup, Progress, Side, play
from cardnight.evaluation.results import Comparison, Evaluation, summed_over_seeds
from cardnight.evaluation.review import Review, reviewed
from cardnight.evaluation.saved_games import MOST_SAVED, Keep
from cardnight.evaluation.scoring import Scores
from cardnight.evaluation.standings import Standings
from cardnight.evaluation.workers import IN_PROCESS, Workers
from cardnight.evaluation.wrappers import rules_to_score
from cardnight.validation import one_of, real_number, whole_number

ON_A_FAULT = ("raise", "forfeit")
DEFAULT_GAMES = 100_000
FEW_GAMES = 200
TOURNAMENT_MOVE_TIME = 1.0
MOST_RATED = 200  # Agents in a round-robin.


@dataclass
class Contest:
    """Evaluates agents, on deals that training never uses. An agent is whatever `load_agent` takes.

    Several agents are a list, or a dict by label. A sweep's folder stands for all its runs.

    Args:
        rules: Any env or batch with one rule set, and with no wrapper that changes the game.
        games: How many each line-up plays: by default 100,000. It is 200 if an agent is `slow`,
            and in a tournament or a review.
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
    _loaded: dict[object, tuple[Any, Agent]] = field(default_factory=dict, init=False, repr=False)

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

        Either may be one agent, or several.

        >>> win_rate = contest.versus("heuristic", ["random"]).results[0].win_rate
        >>> rows = contest.versus({"mine": "expert", "base": "greedy"}, "random").rows()
        """
        agents, others = self._enter(agent, opponents)
        lineups = [self._alone_against(one, other) for one in agents for other in others]
        found = self._play(lineups).evaluation()
        points = {each.name: each.point for each in agents if each.point}
        return replace(found, summary=summed_over_seeds(found.results, points)) if points else found

    def table(self, agents: Any) -> Evaluation:
        """Seat `agents` in one game, each to the left of the one before. An agent may repeat.

        >>> results = contest.table(["greedy", "random"]).results
        """
        [lineup] = self._enter(agents)
        sides = [
            Side(0, tuple(position for position, each in enumerate(lineup) if each == entrant))
            for entrant in dict.fromkeys(lineup)
        ]
        return self._play([lineup], sides).evaluation()

    def compare(self, first: Any, second: Any, opponents: Any) -> Evaluation:
        """Test whether `first` is better than `second`: both play `opponents` on the same deals.

        >>> better = contest.compare("heuristic", "greedy", ["random"]).comparisons[0].better
        """
        one, two, others = self._enter(first, second, opponents)
        if len(pair := one + two) > 2:
            raise InputError(f"a comparison is of two agents, not {len(pair)}")
        lineups = [self._alone_against(agent, other) for other in others for agent in pair]
        sample = (scores := self._play(lineups)).sample
        comparisons = [
            Comparison(pair[0].name, pair[1].name, other.name, sample.games, gap)
            for number, other in enumerate(others)
            for gap in [sample.difference(2 * number, 2 * number + 1)]
        ]
        return replace(scores.evaluation(), comparisons=comparisons)

    def round_robin(self, agents: Any) -> Evaluation:
        """Play each of `agents` alone against each of the others, and fit Elo ratings.

        >>> ratings = contest.round_robin(["random", "greedy", "heuristic"]).ratings
        """
        scores, names, pairs = self._play_all_pairs(agents, fresh_luck=False)
        return scores.rated(names, pairs)

    def tournament(self, agents: Any) -> Standings:
        """A round-robin of `agents` in which any fault only loses a game.

        Unless the contest has a `move_time`, a move may take one second.

        >>> winner = contest.tournament(["random", "greedy", "expert"]).rows()[0]["agent"]
        """
        games, limit = self._games(FEW_GAMES), self.move_time or TOURNAMENT_MOVE_TIME
        lenient = replace(self, games=games, illegal="forfeit", errors="forfeit", move_time=limit)
        scores, names, pairs = lenient._play_all_pairs(agents, fresh_luck=True)
        return scores.standings(names, pairs)

    def review(self, agent: Any, opponent: Any = None) -> Review:
        """Find the mistakes that `agent` makes against `opponent`, and what each kind costs it.

        >>> costliest = Contest(crazy_eights_v0.env(hand_size=3), 2).review("random").rows()[0]
        """
        games, players = self._games(FEW_GAMES), self.rules.options.players
        whole_number("the games of a review", games, 1, MOST_SAVED // players * players)
        if self.keep:
            raise InputError("a review keeps its own games: leave out keep")
        keeping = replace(self, games=games, keep=Keep(MOST_SAVED), progress=None)
        opponent = self.rules.game.default_opponent if opponent is None else opponent
        [one, *more], [other, *others] = keeping._enter(agent, opponent)
        if more or others:
            raise InputError("a review is of one agent against one opponent")
        played = keeping._play([self._alone_against(one, other)]).evaluation()
        model = other.agent if other.agent.compiled_policy else None
        return reviewed(played, model, self.workers, self.progress)

    def _play_all_pairs(
        self, agents: Any, fresh_luck: bool
    ) -> tuple[Scores, list[str], list[tuple[int, int]]]:
        """The scores, the agents' names, and each column's agent and opponent by number."""
        agents, players = entries(agents), self.rules.options.players
        whole_number("the number of agents in a round-robin", len(agents), 2, MOST_RATED)
        [field_] = self._enter(agents)
        if len({*field_}) < len(field_):
            raise InputError("a round-robin needs two or more agents, each named once")
        # With two players, one line-up gives both agents' results.
        meetings = [*(combinations if players == 2 else permutations)(range(len(field_)), 2)]
        lineups = [self._alone_against(field_[one], field_[other]) for one, other in meetings]
        halves = (0,), (*range(1, players),)
        sides = [Side(number, half) for number in range(len(lineups)) for half in halves]
        pairs = [pair for one, other in meetings for pair in ((one, other), (other, one))]
        return self._play(lineups, sides, fresh_luck), [each.name for each in field_], pairs

    def _enter(self, *groups: Any) -> list[list[Entrant]]:
        """The entrants of each group of agents."""
        listed = [entries(group) for group in groups]
        if not all(listed):
            raise InputError("name at least one agent, and at least one opponent")
        made = iter(entrants([(each, self._load(each)) for group in listed for each in group]))
        return [[next(made) for _ in group] for group in listed]

    def _load(self, entry: Entry) -> Agent:
        key = id(entry.source) if entry.typed is None else entry.typed
        if key not in self._loaded:  # The source is kept too, so that no other object gets its id.
            self._loaded[key] = entry.source, self._new(entry.typed, entry.source)
        return self._loaded[key][1]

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
        shown = name_of(name) if name else agent.name
        return Isolated(shown, name or agent, self.rules, self.seed, *limits)

    def _alone_against(self, agent: Entrant, opponent: Entrant) -> Lineup:
        return [agent, *[opponent] * (self.rules.options.players - 1)]

    def _play(
        self, lineups: Sequence[Lineup], sides: Sequence[Side] = (), fresh_luck: bool = False
    ) -> Scores:
        """By default, the sides are the first positions of the line-ups."""
        slow = any(each.agent.slow for lineup in lineups for each in lineup)
        games = self._games(FEW_GAMES if slow else DEFAULT_GAMES)
        choices = {ILLEGAL: self.illegal, ERROR: self.errors}
        forfeited = frozenset(kind for kind, choice in choices.items() if choice == "forfeit")
        numbered = dict(enumerate(lineups))
        block = Block(
            self.rules, numbered, self.seed, self.purpose, forfeited, self.keep, fresh_luck
        )
        sides = sides or [*map(Side, numbered)]
        totals = play(block, sides, games, self.workers, self.progress)
        return Scores(block, sides, self._isolates, *totals)

    def _games(self, default: int) -> int:
        return default if self.games is None else self.games
