"""An agent's win rate against `champion`, with most of the luck taken out.

Champions alone would share the wins equally. Wherever the agent leaves the champion's move, the
champion plays both moves out. The gains in a game, added to par, have the same mean as its result
(the performance difference lemma), and far less spread.

Those playouts use none of the agent's beliefs. They start from the real deal, with hidden cards
swapped wherever the champions would still have made the very same moves. The agent itself is
given only its observation. To check the method, name `expert`, and compare with evaluate.py.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from cardnight.agents import Agent, load_agent
from cardnight.agents.playouts import play_out
from cardnight.envs import crazy_eights_v0
from cardnight.envs.compiled import bitset, blocks, policies
from cardnight.envs.compiled.arrays import Array, Floats, Ints
from cardnight.envs.compiled.compiling import kernel
from cardnight.envs.crazy_eights import rules
from cardnight.envs.crazy_eights.table import JOKERS_PER_DECK
from cardnight.envs.crazy_eights.view import VIEW, observe
from cardnight.envs.engine.kernels import is_legal
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.evaluation.statistics import wilson

CHAINS, SWAPS, SHUFFLES = 32, 24, 12
VIEW_SIZE = VIEW.size


class Played(NamedTuple):
    won: bool
    gain: float
    changes: int
    slowest: float


@kernel
def replay(tables: Array, moves: Ints, seat: int, policy: int, weights: Floats, rng: Array) -> None:
    """A table at which the others would have moved otherwise is left with no legal move."""
    view = blocks.scratch(VIEW_SIZE)
    for index in range(len(tables)):
        table = tables[index]
        rules.start(table)
        for move in moves:
            same = is_legal(table, move)
            if same and table.seat != seat and bitset.size(table.legal) > 1:
                observe(table, table.seat, view)
                same = policies.ask(policy, view, table.legal, rng, weights) == move
            if not same:
                table.legal = bitset.EMPTY
                break
            rules.step(table, move)


def tables_like(
    real: Tables, undealt: Array, moves: list[int], champion: Agent, generator: np.random.Generator
) -> Array:
    """Tables that the seat to act cannot tell from the real one, each as likely as it is."""
    table, tried = real.records[0], Tables(real.game, [real.game.options_in(seen_by(real))], CHAINS)
    starts, found, rows = undealt.repeat(CHAINS), real.records.repeat(CHAINS), tried.all
    others = np.delete(table.hands, table.seat, 0).any(axis=0).nonzero()[0]
    unseen = [*others, *table.stock[: table.stock_size]]
    hidden = np.flatnonzero(np.isin(undealt["stock"][0, : table.deck_size], unseen))
    dealt = hidden[hidden >= min(table.stock_size, hidden[-1])]
    for _ in range(SWAPS):
        swapped = starts.copy()
        deck, one, other = swapped["stock"], *(generator.choice(a, CHAINS) for a in (dealt, hidden))
        deck[rows, one], deck[rows, other] = deck[rows, other], deck[rows, one]
        tried.records[:] = swapped
        replay(
            tried.records, np.array(moves, int), table.seat, *champion.compiled_policy, champion.rng
        )  # type: ignore[misc]
        views, _ = tried.observe(rows, np.full(CHAINS, table.seat))
        same = (tried.records["legal"] == table.legal) & (VIEW.read(views) == seen_by(real))
        starts[same], found[same] = swapped[same], tried.records[same]
    found = found.repeat(SHUFFLES)
    # The last few cards stay: a joker may have been put under the stock in plain sight.
    stock = found["stock"][:, JOKERS_PER_DECK * table.decks * table.jokers : table.stock_size]
    stock[:] = generator.permuted(stock, axis=1)
    found["rng"] = generator.integers(2**63, size=(len(found), 1))
    return found


def seen_by(real: Tables) -> Array:
    return VIEW.read(real.show_one(real.records[0].seat)["observation"])


def games(table_rules: Rules, name: str, seed: int) -> Iterator[Played]:
    agent, champion = (load_agent(each, table_rules).repeatable() for each in (name, "champion"))
    real = Tables(table_rules.game, [table_rules.options], 1)
    table, generator = real.records[0], np.random.default_rng(seed)
    for number in count():
        seat = number % table.players
        for each in agent, champion:
            each.reseed(derive_seed(seed, Purpose.AGENTS, number))
        real.seed(seed, Purpose.EVALUATION, np.array([number]))
        deck = generator.permutation(table_rules.game.deck(table_rules.options))
        table.stock[: len(deck)], table.stacked = deck, True
        undealt, moves, gains, slowest = real.records.copy(), list[int](), [], 0.0
        real.start(real.all)
        while table.legal:
            seen, began = real.show_one(table.seat), time.process_time()
            usual = champion.act(seen)
            move = agent.act(seen) if table.seat == seat else usual
            slowest = max(slowest, time.process_time() - began)
            if move != usual:
                records = tables_like(real, undealt, moves, champion, generator).repeat(2)
                play_out(champion, records, np.array([usual, move]), champion.rng)
                gains.append(np.diff(records["won"][:, seat].reshape(-1, 2)).mean())
            real.kernels.step_one(real.records, move, *real.new_view())
            moves.append(move)
        yield Played(table.won[seat], sum(gains), len(gains), slowest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="search")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--special", action="store_true")
    parser.add_argument("--games", type=int, default=600, help="the agent's seat goes round")
    parser.add_argument("--seed", type=int, default=2026)
    given = parser.parse_args()
    table_rules = Rules.of(crazy_eights_v0.env(players=given.players, special=given.special))
    played: list[Played] = []
    for number, game in enumerate(games(table_rules, given.agent, given.seed), 1):
        played.append(game)
        if number % 60 and number < given.games:
            continue
        won, gain, changes, slowest = np.array(played, float).T
        rate, error = table_rules.options.par + gain.mean(), 1.96 * gain.std(ddof=1) / number**0.5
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
