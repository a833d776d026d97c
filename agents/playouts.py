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

_LONGEST_PLAYOUT = 400  # In steps. A playout that is cut off has no winner.


def try_moves(
    agent: Agent, worlds: Array, moves: Ints, rng: Array, worth: Callable[[Array], Array]
) -> tuple[Array, int]:
    """Play every one of the `moves` out in every one of the `worlds`, which stay as they are.

    Returns what each ending is `worth`, as worlds × moves, and the number of decisions made.
    """
    structs = worlds.repeat(len(moves))
    decisions = play_out(agent, structs, moves, rng)
    return worth(structs).reshape(len(worlds), len(moves)), decisions


def play_out(agent: Agent, structs: Array, moves: Ints, rng: Array) -> int:
    """Make `moves[i % len(moves)]` at table i, and let `agent` finish the round in every seat.

    `agent` is a bot or a network. Returns the number of its decisions, as a measure of the work.
    """
    policy = agent.compiled_policy
    assert policy is not None
    structs["max_steps"] = structs["round_steps"] + _LONGEST_PLAYOUT
    return _kernel(agent.game)(structs, np.asarray(moves, np.int64), *policy[:2], rng)


@cache
def _kernel(game: Game) -> Callable[..., int]:
    step, observe = game.step, game.observe
    short, long = game.view.size, game.view.form(True).size

    def play(tables: Array, moves: Ints, policy: int, parameters: Floats, rng: Array) -> int:
        view, decisions = blocks.scratch(long)[: long if tables[0].shows_rules else short], 0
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
