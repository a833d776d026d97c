"""What a move costs, by playouts: the one source of the coach's figures and a review's.

The best move is picked on one set of deals, and the gaps to it are measured on new ones. On the
same deals, the luck that made it look best would count as every other move's cost.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cardnight.agents.agent import Agent
from cardnight.agents.loading import CHAMPION, load_agent
from cardnight.agents.playouts import try_moves
from cardnight.agents.roster import ROSTERS
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine.seeds import Purpose, generators
from cardnight.envs.games import Rules

CLEAR = 3  # Standard errors by which a gap must exceed zero, to be believed.
# Budgets are in `try_moves`'s work, not in seconds, so that a position always gets one answer.
_WORK, _MOST_WORK = 40_000, 800_000
_WORK_OF_A_DEAL, _MOST_DEALS = 5, 4000
# Where luck counts most, as in Old Maid, these give a gap a standard error of 3 and of 2 points.
_DEALS_TO_PICK, _DEALS_TO_MEASURE = 400, 1000
_LEAST_COST = 2  # Points. A smaller cost is not worth a person's notice.


class Playouts:
    """Playouts from what the seat to act has `seen`, each time on new deals.

    The `champion` plays on for that seat, and for the others unless `opponent` is a bot or a
    network. Moves that have the same features are one move. `moves` has one of each, the champion's
    favourite first, and `same_as` gives that one for any legal move.
    """

    def __init__(
        self,
        champion: Any,
        seen: Mapping[str, Array],
        seed: int,
        opponent: Agent | None = None,
        seat: int = 0,
    ) -> None:
        view, mask = seen["observation"].copy(), seen["action_mask"].copy()  # Ray's are read-only.
        self._champion, self._opponent = champion, opponent
        self._rng = generators(seed, Purpose.AGENTS, np.zeros(1))[0]
        self._dealer = ROSTERS[champion.game].determinizer(view, mask, self._rng, seat=seat)
        encoded = champion.features.encode(view[None], mask[None])
        actions, firsts = encoded.actions.tolist(), dict[bytes, int]()
        same = [*map(firsts.setdefault, map(bytes, encoded.moves), actions)]
        self.same_as: dict[int, int] = dict(zip(actions, same, strict=True))
        liking = np.bincount(same, champion.weigh(view[None], mask[None])[actions])
        self.moves = sorted(firsts.values(), key=lambda move: -liking[move])

    def wins(
        self, moves: Sequence[int], work: float, deals: int = 0, truth: Array | None = None
    ) -> Array:
        """Deals × `moves`: 100 where the move won the round.

        It spends `work`, or more if `deals` need that. Given the table's `truth`, it measures
        in hindsight, and by the chance to win the game.
        """
        dealer, wins, spent, wave = self._dealer, np.empty((0, len(moves))), 0, 1
        while wave > 0:
            if truth is None:
                worlds, worth = dealer.tables(wave).structs, dealer.won_round
            else:
                worlds, worth = dealer.in_hindsight(truth, wave), dealer.worth
            more, made = try_moves(
                self._champion, worlds, np.array(moves), self._rng, worth, opponent=self._opponent
            )
            wins, spent = np.vstack([wins, 100 * more]), spent + made + wave * _WORK_OF_A_DEAL
            each = spent / len(wins)
            wanted = min(max(work / each, deals), _MOST_WORK / each, _MOST_DEALS)
            wave = min(int(wanted) - len(wins), 15 * len(wins))
        return wins


def gaps_to(best: int, wins: Array) -> tuple[Array, Array]:
    """The points by which each column is behind column `best`, and their standard errors."""
    gaps = wins[:, [best]] - wins
    # One extra deal that differs keeps a short run of equal results from looking certain.
    return gaps.mean(axis=0), np.sqrt((gaps.var(axis=0) + 100**2 / len(gaps)) / len(gaps))


class Chances(NamedTuple):
    of_first: float  # The chance of winning the round with the first move that costs nothing.
    costs: list[int]  # Points of that chance which each move loses, or 0 if that is not clear.


def chances_of(
    rules: Rules, seen: Mapping[str, Array], moves: Sequence[int], opponent: Agent | None = None
) -> Chances:
    """For some of the legal `moves`. A move's cost does not depend on which others are named."""
    seed = zlib.crc32(seen["observation"].tobytes())
    playouts = Playouts(load_agent(CHAMPION, rules, 0), seen, seed, opponent)
    tried = np.array(playouts.moves)
    wins = playouts.wins(playouts.moves, _WORK, _DEALS_TO_PICK)
    gaps, errors = gaps_to(best := int(wins.mean(axis=0).argmax()), wins)
    costs = dict.fromkeys(playouts.moves, 0)
    if doubted := tried[gaps > errors].tolist():
        gaps, errors = gaps_to(0, playouts.wins([tried[best], *doubted], _WORK, _DEALS_TO_MEASURE))
        clear = np.where(gaps >= np.maximum(CLEAR * errors, _LEAST_COST), gaps.round(), 0)
        costs |= zip(doubted, clear[1:].astype(int).tolist(), strict=True)
    asked = [playouts.same_as[move] for move in moves]
    first = playouts.moves.index(min(asked, key=costs.__getitem__))
    return Chances(float(wins[:, first].mean()) / 100, [costs[move] for move in asked])
