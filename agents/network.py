"""The trained policy in NumPy, so that playing needs no torch."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from cardnight.agents.agent import Agent
from cardnight.agents.features import Encoded, Features, width
from cardnight.agents.roster import ROSTERS
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import kernel
from cardnight.envs.compiled.rng import uniform
from cardnight.envs.engine.game import Game

Weights = Mapping[str, Floats]

TIE = 1e-5  # Moves that are alike may differ by rounding, which must not decide between them.


def layer_shapes(features: Features, units: int) -> dict[str, tuple[int, int]]:
    """The inputs and outputs of each layer. Each has a `.weight` and a `.bias`, as in torch."""
    return {
        "situation": (width(features.situation), units),
        "context": (units, units),
        "move": (width(features.move), units),
        "hidden": (units, units // 2),
        "score": (units // 2, 1),
    }


class Network(Agent):
    """Scores each legal move with the same weights, in the light of the situation."""

    def __init__(
        self, name: str, game: Game, seed: int | None, weights: Weights, samples: bool = False
    ) -> None:
        super().__init__(name, game, seed)
        self.samples = samples or ROSTERS[game].bluffs
        self.use(weights)

    def use(self, weights: Weights) -> None:
        self._columns = {name: np.ascontiguousarray(array.T) for name, array in weights.items()}

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        encoded = ROSTERS[self.game].features.encode(observations, masks)
        scores, chosen = self._scores(encoded), np.empty(len(masks), np.int64)
        _pick(scores, encoded.rows, encoded.actions, self.samples, self.rng, chosen)
        return chosen

    def weigh(self, observations: Floats, masks: Masks) -> Floats:
        encoded = ROSTERS[self.game].features.encode(observations, masks)
        scores, shares = self._scores(encoded), np.zeros(self.game.actions, np.float32)
        shares[encoded.actions] = np.exp(scores - scores.max())
        shares /= shares.sum()
        return shares

    def _scores(self, encoded: Encoded) -> Floats:
        # On matrices this small more threads gain nothing, and on a busy machine they stall.
        with _blas().limit(limits=1):
            situations = _relu(self._layer("situation", encoded.situations))
            moves = self._layer("move", encoded.moves)
            moves += self._layer("context", situations)[encoded.rows]
            return self._layer("score", _relu(self._layer("hidden", _relu(moves)))).ravel()

    def _layer(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._columns[f"{name}.weight"]
        outputs += self._columns[f"{name}.bias"]
        return outputs


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)


@kernel
def _pick(scores: Floats, rows: Ints, actions: Ints, samples: bool, rng: Array, out: Ints) -> None:
    best = 0.0
    for move in range(len(scores)):
        # With Gumbel noise added, the best score is a draw from the softmax.
        score = scores[move] - np.log(-np.log(uniform(rng))) if samples else scores[move]
        if move == 0 or rows[move] != rows[move - 1] or score > best + TIE:
            best, out[rows[move]] = score, actions[move]
