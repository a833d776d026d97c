"""Measuring a run: its learning curve, in a tenth of its time, and its final evaluation."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any

import scipy.special  # noqa: F401  # Or the first point would be charged for this import.

from cardnight.agents import Agent, bot_names, load_agent
from cardnight.agents.roster import ROSTERS
from cardnight.envs.compiled.disk_cache import working_time
from cardnight.envs.engine.seeds import Purpose
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.envs.seats.seating import Seating
from cardnight.evaluation import Contest, Evaluation
from cardnight.evaluation.contests import DEFAULT_GAMES
from cardnight.evaluation.exact import every_way
from cardnight.evaluation.game_tree import Progress, is_small, silent
from cardnight.evaluation.statistics import Estimate
from cardnight.training.config import Config

POINTS = 25
GAMES_PER_POINT = 4096
SHARE_OF_THE_TIME = 0.1
FREE_SECONDS = 1.0  # On top of that share, so that the shortest run has a curve.
_FEWEST_GAMES = 64
_STEPS_SCORED = 30_000_000  # By default. That is 100,000 games unless they are long matches.


class _OutOfTime(BaseException):
    """Not an `Exception`, which would be blamed on the agent that was moving."""


class Curve:
    """Measures agents against the first opponent. A measurement that runs late is given up."""

    def __init__(self, config: Config, opponents: Sequence[Agent]) -> None:
        self.rules, self._settings = replace(config.rules, mix=()), config.settings
        self._opponents = opponents
        # A copy, so that measuring does not advance the generator of a training opponent.
        self.yardstick = copy(opponents[0])
        self.is_small = is_small(self.rules)
        self._spent = 0.0
        self._least = 0.0  # The seconds that the smallest point is known to need.
        self._pace: float | None = None  # Seconds for a game.

    def point(self, agent: Agent, elapsed: float) -> dict[str, float] | None:
        """The figures of an agent, if there is time for them in a run of `elapsed` seconds."""
        allowed, started = FREE_SECONDS + SHARE_OF_THE_TIME * elapsed - self._spent, working_time()
        if allowed < self._least:
            return None
        try:
            return self._figures(agent, started + allowed)
        except _OutOfTime:
            self._least = 2 * allowed
            return None
        finally:
            self._spent += working_time() - started

    def _figures(self, agent: Agent, deadline: float) -> dict[str, float]:
        started = working_time()
        exact = self.exact(agent, _alarm(deadline))
        solving = working_time() - started
        rate, self._pace = self._win_rate(agent, GAMES_PER_POINT, deadline, self._pace)
        # A point of very few games tells nothing, so the next one waits until more will fit.
        playing = min(self._pace * GAMES_PER_POINT / 4, 2 * (working_time() - started - solving))
        self._least = 1.25 * solving + playing  # With a margin, since a solve cannot be cut short.
        return figures_of(rate) | exact

    def exact(self, agent: Agent, progress: Progress = silent) -> dict[str, float]:
        if not self.is_small:
            return {}
        return {"exploitability": next(every_way(self.rules, agent, progress)).exploitability}

    def _win_rate(
        self, agent: Agent, most: int, deadline: float, pace: float | None
    ) -> tuple[Estimate, float]:
        """Over as many games as there is time for, on deals of their own. Also gives the pace."""
        most, watched = min(most, self._settings.games or most), _Watched(agent, _alarm(deadline))

        def play(games: float) -> tuple[Estimate, float]:
            count, started = int(min(max(games, _FEWEST_GAMES), most)), working_time()
            contest = Contest(self.rules, count, self._settings.seed, purpose=Purpose.PROGRESS)
            rate = contest.versus(watched, [self.yardstick]).results[0].win_rate
            return rate, max(working_time() - started, 1e-6) / count

        def games_that_fit(pace: float) -> float:
            return min(0.7 * (deadline - working_time()) / pace, most)

        if pace is None:
            trial = _, pace = play(_FEWEST_GAMES)
            if games_that_fit(pace) <= _FEWEST_GAMES:
                return trial
        return play(games_that_fit(pace))

    def baselines(self, trained: float) -> dict[str, float]:
        """The win rate of each rule bot, as far as there is time."""
        bots, rates = bot_names(self.rules.game), {}
        seconds = (FREE_SECONDS + SHARE_OF_THE_TIME * trained / 5) / len(bots)
        with suppress(_OutOfTime):
            for name in bots:
                bot, deadline = load_agent(name, self.rules, 0), working_time() + seconds
                rates[name] = self._win_rate(bot, 4 * GAMES_PER_POINT, deadline, None)[0].value
        return rates

    def final_evaluation(self, agent: Agent, progress: Progress) -> Evaluation:
        games = self._settings.games or _default_games(self.rules)
        played = [0, games * len(self._opponents)]

        def tell(*now: int) -> None:
            played[:] = now or played  # While long games last, the same figures show again.
            progress(played[0] / played[1], f"{played[0]:,} of {played[1]:,} games")

        contest = Contest(self.rules, games, progress=tell)
        watched = _Watched(agent, tell)
        watched.trained_under = self.rules
        return contest.versus(watched, self._opponents)


def figures_of(rate: Estimate) -> dict[str, float]:
    return {"win_rate": rate.value, "ci95_low": rate.low, "ci95_high": rate.high}


def _alarm(deadline: float) -> Callable[..., None]:
    def check(*_: object) -> None:
        if working_time() > deadline:
            raise _OutOfTime

    return check


class _Watched(Agent):
    """An agent that calls `tick` whenever it is asked to move."""

    def __init__(self, agent: Agent, tick: Callable[[], None]) -> None:
        self._agent, self._tick, self.history = agent, tick, agent.history
        self.name, self.game = agent.name, agent.game

    def reseed(self, seed: int | None) -> None:
        self._agent.reseed(seed)

    def act_batch(self, *seen: Any) -> Any:
        self._tick()
        return self._agent.act_batch(*seen)


def _default_games(rules: Rules) -> int:
    """Found from the length of a few games between bots, and so the same on every machine."""
    tables, bot = Tables(rules.game, [rules.options], 16), ROSTERS[rules.game].sparring[0]
    tables.seed(0, Purpose.PROGRESS)
    seating = Seating(tables, [load_agent(bot, rules, 0)])
    seating.lineups[:] = 0
    seating.deal(tables.all)
    fit = _STEPS_SCORED / max(tables.structs["episode_steps"].mean(), 1)
    return min(DEFAULT_GAMES, int(float(f"{fit:.0e}")))
