"""`search`: plays each promising move out many times, on determinizations."""

import copy
import math
import time
from typing import Self

import numpy as np

from cardnight.agents.agent import Agent
from cardnight.agents.crazy_eights.determinization import Determinizer
from cardnight.agents.playouts import play_out
from cardnight.aliases import keep_old_attributes
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.crazy_eights.options import CrazyEightsOptions
from cardnight.envs.engine.tables import Tables

DEFAULT_SECONDS = 0.2

# Before any playout, the champion's logits say how much worse than its favourite a move is,
# and how far off that may be: all in win probability, from benchmarks/search_constants.py.
LOSS_PER_LOGIT = 0.0096
DOUBT, DOUBT_PER_LOGIT = 0.0183, 0.0055
MOST_LOGITS_BEHIND = 6.0
MOST_MOVES = 5
HOPELESS = 1.5  # Standard deviations behind the best, at which a move is dropped.

# The budget is spent by a tariff, not by the clock, so that a seed fixes the moves.
SECONDS_PER_PASS = 3e-4
_SECONDS_PER_DEAL, _SECONDS_PER_DECISION = 10e-6, 7.5e-6
_FIRST_DEALS = 4  # They tell how long a playout is.
_WAVE = 1 / 12  # Of the budget.
_SAFETY = 0.95  # The share of the time that is planned for.


class Search(Agent):
    """Leaves the champion's move only where the playouts outweigh the champion's opinion."""

    slow = True
    _warm = False

    def __init__(self, name: str, seed: int | None, champion: Agent, seconds: float | None) -> None:
        super().__init__(name, champion.game, seed)
        self._champion, self._seconds = champion, seconds or DEFAULT_SECONDS
        self._watch_clock = True
        if not Search._warm:
            self._warm_up()
            Search._warm = True

    def _warm_up(self) -> None:
        """Load the compiled code now, so that the first move keeps to its budget."""
        tables = Tables(self.game, [CrazyEightsOptions()], 1)
        tables.start(tables.all)
        (view,), (mask,) = tables.observe(tables.all, tables.seats_to_act(tables.all))
        twin = copy.copy(self)
        twin._wave(Determinizer(view, mask, twin.rng), mask.argmax().repeat(2), 2)
        promising(copy.copy(self._champion), view, mask)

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
        began, budget = time.perf_counter(), _SAFETY * self._seconds
        moves, behind = promising(self._champion, observation, mask)
        if len(moves) == 1:
            return moves, behind
        determinizer = Determinizer(observation, mask, self.rng)
        results, deals, spent = np.empty((0, len(moves))), _FIRST_DEALS, 0.0
        while True:
            wave, cost = self._wave(determinizer, moves, deals)
            results, spent = np.vstack([results, wave]), spent + cost + SECONDS_PER_PASS
            gains, spreads = _weigh_up(results, behind)
            in_running = gains + HOPELESS * spreads >= gains.max()
            used = max(spent, (time.perf_counter() - began) * self._watch_clock)
            deals = int(min(_WAVE * budget, budget - used) * len(results) / used)
            if in_running.sum() == 1 or deals < 1:
                return moves, gains
            in_running[0] = True  # The favourite is the yardstick.
            moves, behind, results = moves[in_running], behind[in_running], results[:, in_running]

    def _wave(self, determinizer: Determinizer, moves: Ints, deals: int) -> tuple[Array, float]:
        """How well each move did on each deal, and what that cost."""
        records = determinizer.tables(deals, len(moves)).records
        decisions = play_out(self._champion, records, moves, self.rng)
        cost = deals * _SECONDS_PER_DEAL + decisions * _SECONDS_PER_DECISION
        for_points = determinizer.known.table.pays_points
        worth = records["rewards"][:, 0] / 2 if for_points else determinizer.worth(records)
        return worth.reshape(deals, len(moves)), cost


def promising(champion: Agent, observation: Floats, mask: Masks) -> tuple[Ints, Array]:
    """The champion's best few moves, and how many logits each is behind the first."""
    shares = champion.weigh(observation[None], mask[None])
    moves = np.argsort(-shares, kind="stable")[:MOST_MOVES]
    moves = moves[shares[moves] > shares.max() * math.exp(-MOST_LOGITS_BEHIND)]
    return moves, np.log(shares.max() / shares[moves])


def _weigh_up(results: Array, behind: Array) -> tuple[Array, Array]:
    """Each move's gain over the first, and how far more playouts might move that."""
    gaps, deals = results - results[:, :1], len(results)
    # One extra deal that differs keeps a short run of equal results from looking certain.
    noise = (gaps.var(axis=0) + 1 / deals) / deals
    doubt = (DOUBT + DOUBT_PER_LOGIT * behind) ** 2
    trust = doubt / (doubt + noise)
    spreads = trust * np.sqrt(noise + noise**2 / doubt)
    gains = trust * gaps.mean(axis=0) - (1 - trust) * LOSS_PER_LOGIT * behind
    # The first move's own gain is exactly zero, so its doubt is that of the move that leads.
    spreads[0] = spreads[gains.argmax()]
    return gains, spreads


keep_old_attributes(__name__)
