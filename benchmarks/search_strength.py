"""The win rate of `search` against `champion`, with most of the luck taken out.

Champions alone would share the wins equally. Wherever `search` leaves the champion's move, both
moves are played out by the champion on the real hands, with the stock shuffled afresh. The
gains in a game, added to par, have the same mean as its result (the performance difference
lemma), and far less spread. `search` itself is given only its observation.
"""

import argparse
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardnight.agents import Agent, load_agent
from cardnight.agents.crazy_eights.determinization import Determinizer
from cardnight.agents.playouts import Playouts
from cardnight.envs import crazy_eights_v0
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.crazy_eights.table import JOKER
from cardnight.envs.engine.seating import Seating
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.evaluation.statistics import wilson

PLAYOUTS = 200


class Played(NamedTuple):
    won: bool
    gain: float
    changes: int
    slowest: float


def real_gaps(table: Array, moves: Array, champion: Agent, generator: np.random.Generator) -> Array:
    """What each later move gains over the first, for the seat to act at this one `table`."""
    deals = table.repeat(PLAYOUTS)
    stock = deals["stock"][:, : table["stock_size"].item()]
    known = np.cumprod(stock[0] == JOKER).sum()  # One may have been put under the stock.
    stock[:, known:] = generator.permuted(stock[:, known:], axis=1)
    deals["rng"] = generator.integers(2**63, size=(PLAYOUTS, 1))
    records = deals.repeat(len(moves))
    # Drawing from both ends of the stock is fair only if all of it has been shuffled.
    step = champion.game.step if known else Determinizer.playout_step
    Playouts(champion).play(step, records, moves, champion.rng)
    won = records["won"][:, table["seat"].item()].reshape(PLAYOUTS, -1).mean(axis=0)
    return won[1:] - won[0]  # type: ignore[no-any-return]


def games(rules: Rules, name: str, seed: int) -> Iterator[Played]:
    search, champion = load_agent(name, rules).repeatable(), load_agent("champion", rules, seed)
    generator, tables = np.random.default_rng(seed), Tables(rules.game, [rules.options], 1)
    seating = Seating(tables, [champion])
    for number in range(2**62):
        deal, seat = divmod(number, rules.options.players)
        search.reseed(derive_seed(seed, Purpose.AGENTS, number))
        tables.seed(seed, Purpose.EVALUATION, np.array([deal]))
        seating.lineups[0] = -1 * (np.arange(seating.lineups.shape[1]) == seat)
        seating.deal(tables.all)
        gains, slowest = [], 0.0
        while tables.records["legal"].item():
            seen, began = tables.show_one(seat), time.process_time()
            moves = np.array([champion.act(seen), search.act(seen)])
            slowest = max(slowest, time.process_time() - began)
            if moves[0] != moves[1]:
                gains.append(real_gaps(tables.records, moves, champion, generator).item())
            seating.play(tables.all, moves[1:])
        yield Played(tables.records["won"][0, seat], sum(gains), len(gains), slowest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="search")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--special", action="store_true")
    parser.add_argument("--deals", type=int, default=1000, help="each is played from every seat")
    parser.add_argument("--seed", type=int, default=2026)
    given = parser.parse_args()
    rules = Rules.of(crazy_eights_v0.env(players=given.players, special=given.special))
    played: list[Played] = []
    for game in games(rules, given.agent, given.seed):
        played.append(game)
        deals, odd = divmod(len(played), given.players)
        if odd or (deals % 50 and deals < given.deals):
            continue
        won, gain, changes, slowest = np.array(played, float).T
        by_deal = gain.reshape(deals, -1).mean(axis=1)
        rate, error = rules.options.par + by_deal.mean(), 1.96 * by_deal.std(ddof=1) / deals**0.5
        print(
            f"{len(played):,} games: {rate:.2%} ({rate - error:.2%} to {rate + error:.2%}); "
            f"plainly counted {wilson(won.mean(), len(won), len(won)).percent()}; "
            f"{changes.mean():.1f} moves changed a game; slowest move {slowest.max():.2f} s",
            flush=True,
        )
        if deals == given.deals:
            break


if __name__ == "__main__":
    main()
