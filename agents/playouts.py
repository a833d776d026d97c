"""Playing a round out from each of several moves, on the same cards."""

import sys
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
# For every so many cards in a hand, rating a move counts once more as work.
# benchmarks/search_constants.py measures about 20. A lower figure keeps `search` within its time.
_LARGE_HAND = 12

Policy = tuple[int, Floats]  # A `CompiledPolicy`'s address and parameters.


def try_moves(
    agent: Agent,
    worlds: Array,
    moves: Ints,
    rng: Array,
    worth: Callable[[Array], Array],
    most_work: int = sys.maxsize,
    opponent: Agent | None = None,
) -> tuple[Array, int]:
    """Make each of the `moves` in each of the `worlds`, and let `agent` finish the round.

    `agent` is a bot or a network, and plays the other seats too unless `opponent` is one. The
    `worlds` stay as they are. Returns what each ending is `worth`, as worlds × moves, and the work:
    the moves that were chosen among. The worlds that are unfinished at `most_work` are left out.
    """
    policy, structs = agent.compiled_policy, worlds.repeat(len(moves))
    assert policy is not None
    structs["max_steps"] = structs["round_steps"] + _LONGEST_PLAYOUT
    sides = policy[:2], ((opponent and opponent.compiled_policy) or policy)[:2]
    play = _kernel(agent.game)
    finished, work = play(structs, np.asarray(moves, np.int64), *sides, rng, most_work)
    return worth(structs).reshape(len(worlds), len(moves))[: finished // len(moves)], work


@cache
def _kernel(game: Game) -> Callable[..., tuple[int, int]]:
    step, observe = game.step, game.observe
    short, long = game.view.size, game.view.form(True).size
    hand = game.view.fields[0].size  # In both games the hand comes first.

    def play(
        tables: Array, moves: Ints, own: Policy, others: Policy, rng: Array, most_work: int
    ) -> tuple[int, int]:
        view, work = blocks.scratch(long)[: long if tables[0].shows_rules else short], 0
        for index in range(len(tables)):
            table, rounds, seat = tables[index], tables[index].rounds, tables[index].seat
            step(table, moves[index % len(moves)])
            while not round_ended(table, rounds):
                action = bitset.lowest(table.legal)
                if bitset.size(table.legal) > 1:
                    observe(table, table.seat, view)
                    policy, parameters = own if table.seat == seat else others
                    action = policies.ask(policy, view, table.legal, rng, parameters)
                    effort = 1 + int(view[:hand].sum()) // _LARGE_HAND
                    work += effort * bitset.size(table.legal)
                    if work > most_work:
                        return index, work
                step(table, action)
        return len(tables), work

    return kernel(play, game.env_name)
