"""`search`: plays each promising move out many times, on determinizations."""

import copy
import math
import time
from typing import NamedTuple, Self

import numpy as np

from cardnight.agents.agent import Agent
from cardnight.agents.bots import Bot
from cardnight.agents.crazy_eights.determinization import Determinizer
from cardnight.agents.crazy_eights.expert import expert
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.crazy_eights.options import CrazyEightsOptions
from cardnight.envs.engine.episode import TERMINATED
from cardnight.envs.engine.seating import Seating
from cardnight.envs.engine.tables import Tables

DEFAULT_SECONDS = 0.1

# Before any playout, the champion's logits say how much worse than its favourite a move is,
# and how far off that may be: all in win probability, from benchmarks/search_constants.py.
LOSS_PER_LOGIT = 0.008
DOUBT, DOUBT_PER_LOGIT = 0.021, 0.005
EXPERT_BIAS = 0.023
MOST_LOGITS_BEHIND = 4.0
MOST_MOVES = 4
HOPELESS = 1.5  # Standard deviations behind the best, at which a move is dropped.

# The budget is spent by a tariff, not by the clock, so that a seed fixes the moves.
SECONDS_PER_PASS = 1.5e-4


class Playouts(NamedTuple):
    """Who plays the sampled tables out."""

    agent: Agent
    seconds_per_decision: float
    bias: float  # How far its verdict on a move may be from the champion's, however long it plays.


_FIRST_SHARE = 1 / 4  # Of the budget, for the first wave of deals, by a guess at their length.
_DECISIONS_PER_CARD = 1.5
_FEWEST_DEALS, _MOST_DEALS = 8, 512  # In a wave.
_LONGEST_PLAYOUT = 400  # Steps. One that is cut off is nobody's win.
_SAFETY = 0.9  # The share of the time after which no more playing is done.
_LEAD_PER_ROOT_POINT = 4.4  # With 100 points to go, a lead of 44 multiplies the odds by e.


class _Budget:
    def __init__(self, seconds: float, watch_clock: bool) -> None:
        self.left = seconds
        self._deadline = time.perf_counter() + _SAFETY * seconds if watch_clock else math.inf

    def spend(self, on_decisions: float) -> bool:
        """Pay for one pass over the tables. Says whether another may follow."""
        self.left -= SECONDS_PER_PASS + on_decisions
        return self.left > 0 and time.perf_counter() < self._deadline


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
        views, masks = tables.observe(tables.all, tables.seats_to_act(tables.all))
        sampled = Determinizer(views[0], masks[0], self.rng.copy()).tables(4)
        players = [copy.copy(self._champion), Bot("expert", self.game, 0, expert)]
        seating = Seating(sampled, players)
        seating.lineups[:, :2] = 0, 1
        seating.play(sampled.all, masks.argmax(axis=1).repeat(4))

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
        moves, behind = promising(self._champion, observation, mask)
        gains = -LOSS_PER_LOGIT * behind
        if len(moves) == 1:
            return moves, gains
        determinizer = Determinizer(observation, mask, self.rng)
        playouts, results = self._playouts(determinizer.options), np.empty((0, len(moves)))
        per_playout = _DECISIONS_PER_CARD * determinizer.cards_held * playouts.seconds_per_decision
        deals = max(int(_FIRST_SHARE * budget.left / per_playout / len(moves)), _FEWEST_DEALS)
        while deals >= _FEWEST_DEALS:
            before = budget.left
            tables = determinizer.tables(min(deals, _MOST_DEALS), len(moves))
            wave = _play_out(tables, moves, playouts, budget)
            if wave is None:
                break
            results = np.vstack([results, wave])
            gains, spreads = _weigh_up(results, behind, playouts.bias)
            # The favourite stays in as the yardstick while anything else is in doubt.
            in_running = gains + HOPELESS * spreads >= gains.max()
            if in_running.sum() == 1:
                break
            in_running[0] = True
            moves, behind, gains = moves[in_running], behind[in_running], gains[in_running]
            results = results[:, in_running]
            affordable = budget.left / (before - budget.left) * wave.size / len(moves)
            deals = int(_SAFETY * affordable)
        return moves, gains

    def _playouts(self, options: CrazyEightsOptions) -> Playouts:
        """In a basic round `expert` makes up for its bias by playing far more deals."""
        if options.special or options.match or options.reward == "points":
            return Playouts(self._champion, seconds_per_decision=5e-6, bias=0)
        bot = Bot("expert", self.game, int(self.rng[0]), expert)
        return Playouts(bot, seconds_per_decision=1.2e-6, bias=EXPERT_BIAS)


def promising(champion: Agent, observation: Floats, mask: Masks) -> tuple[Ints, Array]:
    """The champion's best few moves, and how many logits each is behind the first."""
    shares = champion.weigh(observation[None], mask[None])
    moves = np.argsort(-shares, kind="stable")[:MOST_MOVES]
    moves = moves[shares[moves] > shares.max() * math.exp(-MOST_LOGITS_BEHIND)]
    return moves, np.log(shares.max() / shares[moves])


def _play_out(tables: Tables, moves: Ints, playouts: Playouts, budget: _Budget) -> Array | None:
    """How well each move did on each deal, or `None` if the budget ran out first."""
    tables.records["max_steps"] = _LONGEST_PLAYOUT
    seating = Seating(tables, [playouts.agent])
    seating.lineups[:] = 0
    indices, actions = tables.all, np.resize(moves, len(tables))
    while len(indices):
        if not budget.spend(len(indices) * playouts.seconds_per_decision):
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


def _weigh_up(results: Array, behind: Array, bias: float) -> tuple[Array, Array]:
    """Each move's gain over the first, and how far more playouts might move that."""
    gaps, deals = results - results[:, :1], len(results)
    # One extra deal that differs keeps a short run of equal results from looking certain.
    noise = (gaps.var(axis=0) + 1 / deals) / deals
    doubt = (DOUBT + DOUBT_PER_LOGIT * behind) ** 2
    trust = doubt / (doubt + noise + bias**2)
    spreads = trust * np.sqrt(noise + noise**2 / doubt)
    gains = trust * gaps.mean(axis=0) - (1 - trust) * LOSS_PER_LOGIT * behind
    # The first move's own gain is exactly zero, so its doubt is that of the move that leads.
    spreads[0] = spreads[gains.argmax()]
    return gains, spreads
