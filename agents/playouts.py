"""Playing a round out from each of several moves, on the same imagined cards."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from cardnight.agents.agent import Agent
from cardnight.envs.compiled import bitset, blocks, policies
from cardnight.envs.compiled.arrays import Array, Floats, Ints
from cardnight.envs.compiled.compiling import kernel
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import Step, round_ended

_LONGEST_PLAYOUT = 400  # Steps. One that is cut off is nobody's win.


class Playouts(NamedTuple):
    """`agent` plays every seat, and must be a bot or a network."""

    agent: Agent
    seconds_per_decision: float = 0.0
    bias: float = (
        0.0  # How far a verdict may be from that on the real hands, however long it plays.
    )

    def play(self, step: Step, records: Array, moves: Ints, rng: Array) -> float:
        """Make the `moves` in turn, one at each table, and play on. Returns what it cost."""
        policy = self.agent.compiled_policy
        assert policy is not None
        records["max_steps"] = records["round_steps"] + _LONGEST_PLAYOUT
        decisions = _kernel(self.agent.game, step)(
            records, np.asarray(moves, np.int64), *policy, rng
        )
        return decisions * self.seconds_per_decision


@cache
def _kernel(game: Game, step: Step) -> Callable[..., int]:
    observe, size = game.observe, game.view.size

    def play_out(tables: Array, moves: Ints, policy: int, parameters: Floats, rng: Array) -> int:
        view, decisions = blocks.scratch(size), 0
        for index in range(len(tables)):
            table, rounds = tables[index], tables[index].rounds
            step(table, moves[index % len(moves)])
            while not round_ended(table, rounds):
                action = bitset.lowest(table.legal)
                if bitset.size(table.legal) > 1:
                    observe(table, table.seat, view)
                    action = policies.ask(policy, view, table.legal, rng, parameters)
                    decisions += 1
                step(table, action)
        return decisions

    return kernel(play_out, f"{game.env_name}_{step.__name__}")
