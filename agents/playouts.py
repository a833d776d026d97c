"""Playing a round out from each of several moves, on the same cards."""

from collections.abc import Callable
from functools import cache

import numpy as np

from cardnight.agents.agent import Agent
from cardnight.envs.compiled import bitset, blocks, policies
from cardnight.envs.compiled.arrays import Array, Floats, Ints
from cardnight.envs.compiled.compiling import kernel
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import round_ended

_LONGEST_PLAYOUT = 400  # Steps. One that is cut off is nobody's win.


def play_out(agent: Agent, records: Array, moves: Ints, rng: Array) -> int:
    """Make the `moves` in turn, one at each table, and let a bot or a network play every seat.

    Returns the number of its decisions, which is the measure of the work.
    """
    policy = agent.compiled_policy
    assert policy is not None
    records["max_steps"] = records["round_steps"] + _LONGEST_PLAYOUT
    return _kernel(agent.game)(records, np.asarray(moves, np.int64), *policy, rng)


@cache
def _kernel(game: Game) -> Callable[..., int]:
    step, observe, size = game.step, game.observe, game.view.size

    def play(tables: Array, moves: Ints, policy: int, parameters: Floats, rng: Array) -> int:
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

    return kernel(play, game.env_name)
