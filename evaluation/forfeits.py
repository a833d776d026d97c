"""What an agent's fault costs it in an evaluation, and the count of its faults."""

import copy
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from cardnight.agents import load_agent
from cardnight.agents.isolated import ERROR, ILLEGAL, TIMEOUT, Fault, Isolated
from cardnight.agents.own import OwnAgent
from cardnight.envs.compiled.arrays import Ints
from cardnight.envs.engine import episode
from cardnight.envs.engine.kernels import NO_MOVE
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.envs.records import UNPRINTABLE
from cardnight.envs.seats.seating import Player, Seating
from cardnight.errors import AgentError

STAND_IN = "random"  # Plays an offender's cards, so that the others can finish their game.


@dataclass
class Conduct:
    """An agent's forfeited games by kind, and the time that it took over the moves that it made."""

    COLUMNS: ClassVar = ("wrong moves", "errors", "out of time", "moves made", "ms a move")

    illegal: int = 0
    errors: int = 0
    timeouts: int = 0
    moves: int = 0
    seconds: float = 0.0
    cause: str = ""  # Of one forfeit, in words.

    @property
    def forfeits(self) -> int:
        return self.illegal + self.errors + self.timeouts

    def as_row(self) -> dict[str, Any]:
        row = {name: each for name, each in vars(self).items() if name not in ("seconds", "cause")}
        speed = 1000 * self.seconds / self.moves if self.moves else None
        return row | {"ms_per_move": speed, "cause": self.cause}

    def in_words(self) -> list[str]:
        *counts, speed, _ = self.as_row().values()
        return [*(f"{count:,}" for count in counts), "" if speed is None else f"{speed:,.3f}"]

    def __add__(self, other: Self) -> Self:
        sums = {name: mine + vars(other)[name] for name, mine in vars(self).items()}
        sums["cause"] = max(self.cause, other.cause, key=lambda each: (len(each), each))
        return type(self)(**sums)


def _one_line(cause: str) -> str:
    """An agent's error may be any text. Its end says where it happened."""
    short = cause if len(cause) < 400 else f"{cause[:200]} … {cause[-200:]}"
    return str(UNPRINTABLE.sub(" ", short))


class Umpire(Seating):
    """A `Seating` for one deal at each table. Call `settle` once the games have been played."""

    requires_legal_moves = False

    def __init__(
        self, tables: Tables, agents: Sequence[Player], lenient: frozenset[str], seed: int
    ) -> None:
        """The kinds of fault in `lenient` forfeit a game, and raise no error."""
        super().__init__(tables, agents)
        self.fair_steps: dict[int, int] = {}  # By table: the steps before its first forfeit.
        self._rules, self._entrants = Rules(tables.game, tables.rule_sets[0]), [*agents]
        self.conduct = [Conduct() for _ in range(len(agents) + 1)]  # The last is the stand-in's.
        self._lenient, self._seed = {TIMEOUT, *lenient}, seed  # The seed is the stand-in's.
        self._faults: dict[int, Fault] = {}  # By table, in the answers just given.
        self._offenders: dict[int, dict[int, int]] = {}  # By table and seat: the agent's number.
        self._stopped: set[int] = set()  # The tables whose game a forfeit ended.
        for number, agent in enumerate(self.agents):
            if ILLEGAL in lenient and isinstance(agent, OwnAgent):
                self.agents[number] = copy.copy(agent)
                self.agents[number].forgives = True

    def _ask(self, number: int, indices: Ints) -> Ints:
        agent, started = self.agents[number], time.perf_counter()
        try:
            actions = super()._ask(number, indices)
        except AgentError as error:
            if ERROR not in self._lenient:
                raise
            self._faults |= dict.fromkeys(indices.tolist(), Fault(ERROR, str(error)))
            return np.full(len(indices), NO_MOVE)
        moves, seconds = len(indices), time.perf_counter() - started
        if isinstance(agent, Isolated):
            self._faults |= {int(indices[row]): fault for row, fault in agent.faults.items()}
            moves, seconds = moves - len(agent.faults), agent.seconds
        self.conduct[number].moves += moves
        self.conduct[number].seconds += seconds
        return actions

    def play_once(self, indices: Ints, actions: Ints) -> tuple[Ints, Ints]:
        indices, actions = super().play_once(indices, actions)
        while (row := self.tables.first_illegal(indices, actions)) is not None:
            actions[row] = self._forfeit(int(indices[row]), int(actions[row]))
            if actions[row] == NO_MOVE:
                indices, actions = np.delete(indices, row), np.delete(actions, row)
        return indices, actions

    def _forfeit(self, index: int, action: int) -> int:
        """Returns the move of the offender's stand-in, or `NO_MOVE` if the game is now over."""
        table, options = self.tables.structs[index], self._rules.options
        seat, offenders = int(table.seat), self._offenders.setdefault(index, {})
        number = int(self.lineups[index, seat])
        if not (fault := self._faults.pop(index, None)):
            why = self.tables.game.illegal_move(action, table.legal, f"for player_{seat}")
            fault = Fault(ILLEGAL, f"made a wrong move: {why}")
        if fault.kind not in self._lenient:
            raise AgentError(f"{self.agents[number].name} {fault.cause}")
        if number not in offenders.values():
            self.conduct[number] += Conduct(**{fault.kind: 1}, cause=_one_line(fault.cause))
        offenders[seat] = number
        self.fair_steps.setdefault(index, int(table.episode_steps))
        # Where all but one player win, as in Old Maid, the offender is that one.
        if options.par > 1 / 2 or len(offenders) == options.players - 1:
            episode.forfeit(table)
            self._stopped.add(index)
            return NO_MOVE
        if len(self.agents) == len(self._entrants):
            self.agents.append(load_agent(STAND_IN, self._rules, self._seed))
        self.lineups[index, seat] = len(self._entrants)
        return int(self._ask(len(self._entrants), np.array([index]))[0])

    def settle(self) -> None:
        """Give the wins to those who made no fault. A stand-in wins nothing, and scores nothing."""
        seats = range(self._rules.options.players)
        for index, offenders in self._offenders.items():
            table, fair = self.tables.structs[index], [*set(seats) - offenders.keys()]
            if index in self._stopped:
                table.won[fair] = 1
            elif table.won[[*offenders]].any():
                hands = self.tables.describe(index)["hands"]
                worse = table.scores if self._rules.options.low_scores_win else -table.scores
                *_, best = min((worse[seat], len(hands[seat]), seat) for seat in fair)
                table.won[:] = np.arange(len(table.won)) == best
            table.scores[self.lineups[index] == len(self._entrants)] = 0
            if self._rules.options.low_scores_win:  # There, no points would be the best score.
                table.scores[[*offenders]] = self._rules.options.points_to_win
