"""`search`: plays each promising move out many times, on imagined tables, with the champion."""

import copy
import math
import time
from typing import Self

import numpy as np

from cardnight.agents.agent import Agent
from cardnight.agents.crazy_eights.imagining import Imagination
from cardnight.envs.arrays import Array, Floats, Ints, Masks
from cardnight.envs.episode import TERMINATED
from cardnight.envs.seating import Seating
from cardnight.envs.tables import Tables

DEFAULT_SECONDS = 0.3

# Before any playout, the champion's logits say how much worse than its favourite a move is,
# and how far off that may be: all in win probability, as measured by long playouts.
LOSS_PER_LOGIT = 0.006
DOUBT, DOUBT_PER_LOGIT = 0.015, 0.005
MOST_LOGITS_BEHIND = 6.0
MOST_MOVES = 4
HOPELESS = 2.0  # Standard deviations behind the best, at which a move is dropped.

# The budget is spent by this tariff, not by the clock, so that a seed fixes the moves.
# It is about half as much again as one laptop core takes.
SECONDS_PER_DECISION = 6e-6
SECONDS_PER_PASS = 2.5e-4

_FIRST_DEALS, _MOST_DEALS, _FEWEST_DEALS = 24, 192, 8
_LONGEST_PLAYOUT = 400  # Steps. One that is cut off is nobody's win.
_SAFETY = 0.9  # The share of the time after which no more playing is done.
_LEAD_PER_ROOT_POINT = 4.4  # With 100 points to go, a lead of 44 multiplies the odds by e.


class _Budget:
    def __init__(self, seconds: float, watch_clock: bool) -> None:
        self.left = seconds
        self._deadline = time.perf_counter() + _SAFETY * seconds if watch_clock else math.inf

    def spend(self, decisions: int) -> bool:
        """Pay for one pass over the tables. Says whether another may follow."""
        self.left -= SECONDS_PER_PASS + decisions * SECONDS_PER_DECISION
        return self.left > 0 and time.perf_counter() < self._deadline


class Search(Agent):
    """Leaves the champion's move only where the playouts outweigh the champion's opinion."""

    slow = True

    def __init__(self, name: str, seed: int | None, champion: Agent, seconds: float | None) -> None:
        super().__init__(name, champion.game, seed)
        self._champion, self._seconds = champion, seconds or DEFAULT_SECONDS
        self._watch_clock = True

    def repeatable(self) -> Self:
        twin = copy.copy(self)
        twin._watch_clock = False
        return twin

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        rows = zip(observations, masks, strict=True)
        return np.array(
            [self._best_move(observation, mask) for observation, mask in rows], np.int64
        )

    def weigh(self, observations: Floats, masks: Masks) -> Floats:
        moves, gains = self._think(observations[0], masks[0])
        shares = np.zeros(self.game.actions, np.float32)
        shares[moves] = np.exp((gains - gains.max()) / LOSS_PER_LOGIT)
        shares /= shares.sum()
        return shares

    def _best_move(self, observation: Floats, mask: Masks) -> int:
        moves, gains = self._think(observation, mask)
        return int(moves[gains.argmax()])

    def _think(self, observation: Floats, mask: Masks) -> tuple[Ints, Array]:
        """The moves still in the running, and what each gains over the champion's favourite."""
        budget = _Budget(self._seconds, self._watch_clock)
        moves, behind = self._promising(observation, mask)
        gains = -LOSS_PER_LOGIT * behind
        if len(moves) == 1:
            return moves, gains
        imagination = Imagination(observation, mask, self.luck)
        results, deals = np.empty((0, len(moves))), _FIRST_DEALS
        while deals >= _FEWEST_DEALS and len(moves) > 1:
            before = budget.left
            wave = self._play_out(imagination.tables(deals, len(moves)), moves, budget)
            if wave is None:
                break
            results = np.vstack([results, wave])
            gains, spreads = _weigh_up(results, behind)
            # The favourite stays in as the yardstick while anything else is in doubt.
            in_running = gains + HOPELESS * spreads >= gains.max()
            if in_running.sum() == 1:
                break
            in_running[0] = True
            moves, behind, gains = moves[in_running], behind[in_running], gains[in_running]
            results = results[:, in_running]
            affordable = budget.left / (before - budget.left) * wave.size / len(moves)
            deals = min(int(_SAFETY * affordable), _MOST_DEALS)
        return moves, gains

    def _promising(self, observation: Floats, mask: Masks) -> tuple[Ints, Array]:
        """The champion's best few moves, and how many logits each is behind the first."""
        shares = self._champion.weigh(observation[None], mask[None])
        moves = np.argsort(-shares, kind="stable")[:MOST_MOVES]
        moves = moves[shares[moves] > shares.max() * math.exp(-MOST_LOGITS_BEHIND)]
        return moves, np.log(shares.max() / shares[moves])

    def _play_out(self, tables: Tables, moves: Ints, budget: _Budget) -> Array | None:
        """How well each move did on each deal, or `None` if the budget ran out first."""
        tables.records["max_steps"] = _LONGEST_PLAYOUT
        seating = Seating(tables, [self._champion])
        seating.lineups[:] = 0
        indices, actions = tables.all, np.resize(moves, len(tables))
        while len(indices):
            if not budget.spend(len(indices)):
                return None
            indices, actions = seating.play_once(indices, actions)
            same_round = tables.records["rounds"][indices] == 1
            indices, actions = indices[same_round], actions[same_round]
        return _worth(tables.records, seating.earned).reshape(-1, len(moves))


def _worth(records: Array, earned: Array) -> Array:
    """What the end of the round is worth to seat 0, on the scale of a chance to win."""
    rules = records[0]
    if rules.pays_points:
        return earned[:, 0] / 2
    won: Array = records["won"][:, 0].astype(float)
    if not rules.target:
        return won
    scores = records["scores"][:, : rules.players]
    to_go = np.maximum(rules.target - scores, 1).mean(axis=1, keepdims=True)
    odds = np.exp(
        (scores - scores.max(axis=1, keepdims=True)) / (_LEAD_PER_ROOT_POINT * to_go**0.5)
    )
    return np.where(records["status"] == TERMINATED, won, odds[:, 0] / odds.sum(axis=1))


def _weigh_up(results: Array, behind: Array) -> tuple[Array, Array]:
    """Each move's gain over the first, with its standard deviation: a normal prior, updated."""
    gaps, deals = results - results[:, :1], len(results)
    # One imagined deal that differs keeps a short run of equal results from looking certain.
    noise = (gaps.var(axis=0) + 1 / deals) / deals
    doubt = (DOUBT + DOUBT_PER_LOGIT * behind) ** 2
    trust = doubt / (doubt + noise)
    spreads = np.sqrt(trust * noise)
    # The first move's own gain is exactly zero, so its doubt is that of the move that leads.
    gains = trust * gaps.mean(axis=0) - (1 - trust) * LOSS_PER_LOGIT * behind
    spreads[0] = spreads[gains.argmax()]
    return gains, spreads
