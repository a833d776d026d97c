"""Count what champion does that heuristic does not, and measure what each habit is worth.

A habit's worth is the win rate of a player who moves as champion does in that kind of decision,
and as heuristic does in all others. Two players, basic rules, against heuristic.
"""

import argparse
from collections.abc import Callable

import numpy as np

from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0
from cardnight.envs.cards import RANKS, SUITS
from cardnight.envs.compiled.arrays import Array, Flags, Floats, Ints, Masks
from cardnight.envs.crazy_eights import table
from cardnight.evaluation import Contest

ENV = crazy_eights_v0.env()
EIGHT = np.array([name[0] == "8" and len(name) == 2 for name in table.ACTION_NAMES])
PLAIN = (np.arange(len(EIGHT)) < SUITS * RANKS) & ~EIGHT


def kinds_of_decision(
    observations: Floats, masks: Masks, moves: Ints
) -> dict[str, tuple[Flags, Flags]]:
    """For each habit: the rows where it could apply, and those where `moves` show it."""
    view, legal = crazy_eights_v0.VIEW.read(observations), masks > 0
    drawn, turn = view.phase[:, table.DRAWN] > 0, view.phase[:, table.TURN] > 0
    eight_fits, plain_fits = legal[:, EIGHT].any(axis=1), legal[:, PLAIN].any(axis=1)

    def by_suit(cards: Array) -> Array:
        plain = cards[:, : SUITS * RANKS] * PLAIN[: SUITS * RANKS]
        return np.asarray(plain.reshape(-1, SUITS, RANKS).sum(axis=2))

    lengths, playable, rows = by_suit(view.hand), by_suit(legal) > 0, np.arange(len(moves))
    named = lengths[rows, (moves - table.NAME_SUIT) % SUITS]
    played = lengths[rows, moves // RANKS % SUITS]
    plain_choice = turn & PLAIN[moves]
    return {
        "keeps an eight that it has just drawn": (drawn & eight_fits, moves == table.PASS),
        "keeps another drawn card that fits": (drawn & plain_fits, moves == table.PASS),
        "plays an eight although another card fits": (turn & eight_fits & plain_fits, EIGHT[moves]),
        "plays from a shorter suit than it could": (
            plain_choice & (playable.sum(axis=1) > 1),
            played < (lengths * playable).max(axis=1),
        ),
        "names a suit that is not its longest": (
            view.phase[:, table.WILD_SUIT] > 0,
            named < lengths.max(axis=1),
        ),
        "picks within one suit, where heuristic tosses a coin": (
            plain_choice & (playable.sum(axis=1) == 1) & (legal[:, PLAIN].sum(axis=1) > 1),
            np.ones(len(moves), bool),
        ),
    }


class Borrower:
    """Plays as champion in the habits that `borrows` accepts, else as heuristic. Counts habits."""

    def __init__(self, agent: str, borrows: Callable[[str], bool]) -> None:
        self.champion, self.heuristic = load_agent(agent, ENV), load_agent("heuristic", ENV)
        self.borrows = borrows
        self.counts: dict[str, Array] = {}

    def reseed(self, seed: int) -> None:
        self.heuristic.reseed(seed)

    def act_batch(self, observations: Floats, masks: Masks) -> Ints:
        its_moves = self.champion.act_batch(observations, masks)
        moves = self.heuristic.act_batch(observations, masks)
        for habit, (could, did) in kinds_of_decision(observations, masks, its_moves).items():
            counted = np.array([could.sum(), (could & did).sum()])
            self.counts[habit] = self.counts.get(habit, 0) + counted
            if self.borrows(habit):
                moves = np.where(could, its_moves, moves)
        return moves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="champion")
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=2026)
    arguments = parser.parse_args()

    def win_rate(player: Borrower) -> str:
        contest = Contest(ENV, arguments.games, arguments.seed)
        return contest.versus(player, ["heuristic"]).results[0].win_rate.percent()

    whole = Borrower(arguments.agent, lambda habit: True)
    print(f"With all the habits: {win_rate(whole)} in {arguments.games:,} games\n")
    print("| habit | chances | taken | heuristic with this habit alone wins |\n|---|---|---|---|")
    for habit, (chances, taken) in whole.counts.items():
        alone = win_rate(Borrower(arguments.agent, habit.__eq__))
        print(f"| {habit} | {chances:,} | {taken:,} ({taken / chances:.0%}) | {alone} |")


if __name__ == "__main__":
    main()
