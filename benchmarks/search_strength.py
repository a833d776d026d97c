"""Estimate an agent's win rate against `champion`, with much less variance than by counting wins.

Champions alone would win at par. Wherever the agent's move differs from the champion's, playouts
by the champion estimate its advantage. Par plus a game's summed advantages has the same mean as
the game's result (the performance difference lemma), and far less variance.

Those playouts use none of the agent's beliefs. They start from the real deal, with hidden cards
swapped wherever the champions would still have made the same moves. The agent itself is given
only its own observation. To check the method, name `expert`, and compare with evaluate.py.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from cardnight.agents import Agent, load_agent
from cardnight.agents.crazy_eights.redealing import Redealer
from cardnight.agents.playouts import try_moves
from cardnight.envs import crazy_eights_v0
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.crazy_eights.known import round_in
from cardnight.envs.engine.known import Known
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.evaluation.statistics import wilson

DEALS, HISTORY = 500, 1000


class Played(NamedTuple):
    won: bool
    gain: float
    changes: int
    slowest: float


def won_by(seat: int) -> Callable[[Array], Array]:
    return lambda structs: structs["won"][:, seat]


def likely_tables(real: Tables, deck: Array, champion: Agent) -> Array:
    """Sample determinizations for the seat to act, each with its posterior probability."""
    table, seen = real.structs[0], real.observation_of(real.structs[0].seat)
    if told := round_in(seen["history"], len(deck)):
        redealer = Redealer(Known(real.game, seen), told, champion, 1.0, champion.rng)
        redealer.deck[:] = deck
        return redealer.deal(DEALS)[0]
    # The stock has run out, so only its order is left to vary.
    structs, generator = np.empty(DEALS, real.game.table), np.random.default_rng(champion.rng)
    structs[:] = real.structs[list(real.game.table.names or ())]
    stock = structs["stock"][:, : table.stock_size]
    stock[:] = generator.permuted(stock, axis=1)
    structs["rng"] = generator.integers(2**63, size=(DEALS, 1))
    return structs


def games(rules: Rules, name: str, seed: int) -> Iterator[Played]:
    agent, champion = (load_agent(each, rules).repeatable() for each in (name, "champion"))
    real, generator = Tables(rules.game, [rules.options], 1), np.random.default_rng(seed)
    real.keep_events(HISTORY)
    table = real.structs[0]
    for number in count():
        seat = number % table.players
        for stream, each in enumerate((agent, champion)):
            each.reseed(derive_seed(seed, Purpose.AGENTS, number, stream))
        real.seed(seed, Purpose.EVALUATION, np.array([number]))
        deck = generator.permutation(rules.game.deck(rules.options))
        real.stack([rules.game.action_names[card] for card in deck])
        real.start(real.all)
        gains, slowest = [], 0.0
        while table.legal:
            seen, began = real.observation_of(table.seat), time.process_time()
            usual = champion.act(seen)
            move = agent.act(seen) if table.seat == seat else usual
            slowest = max(slowest, time.process_time() - began)
            if move != usual:
                worlds, moves = likely_tables(real, deck, champion), np.array([usual, move])
                worth = won_by(worlds["seat"][0])  # A redealt table has the mover in seat 0.
                won, _ = try_moves(champion, worlds, moves, champion.rng, worth)
                gains.append(np.diff(won).mean())
            real.game.kernels.step_one(real.structs, move, *real.new_view())
        yield Played(table.won[seat], sum(gains), len(gains), slowest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="search")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--special", action="store_true")
    parser.add_argument("--games", type=int, default=600, help="the agent's seat goes round")
    parser.add_argument("--seed", type=int, default=2026)
    given = parser.parse_args()
    rules = Rules.of(crazy_eights_v0.env(players=given.players, special=given.special))
    played: list[Played] = []
    for number, game in enumerate(games(rules, given.agent, given.seed), 1):
        played.append(game)
        if number % 60 and number < given.games:
            continue
        won, gain, changes, slowest = np.array(played, float).T
        rate, error = rules.options.par + gain.mean(), 1.96 * gain.std(ddof=1) / number**0.5
        print(
            f"{number:,} games: {rate:.2%} ({rate - error:.2%} to {rate + error:.2%}); "
            f"plainly counted {wilson(won.mean(), number, number).percent()}; "
            f"{changes.mean():.1f} moves changed a game; a game's slowest move "
            f"{np.median(slowest):.2f} s, at worst {slowest[1:].max():.2f} s",
            flush=True,
        )
        if number == given.games:
            break


if __name__ == "__main__":
    main()
