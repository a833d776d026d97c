"""Exploitability: what a perfect opponent gains against an agent, in a small game."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from cardnight.agents import Agent, load_agent
from cardnight.agents.weighing import Weighing, weighings
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.games import Rules
from cardnight.evaluation.entrants import has_trained
from cardnight.evaluation.findings import Row, Sheet
from cardnight.evaluation.game_tree import SEATS, GameTree, Progress, in_parts, silent, tree_of
from cardnight.evaluation.wrappers import rules_to_score
from cardnight.validation import flag

FORMAT_VERSION = 1
LEGEND = (
    "Exploitability is a perfect opponent's mean reward over both seats: 0 is perfect play.\n"
    "A value is the agent's mean reward against itself."
)


@dataclass(frozen=True)
class Exploitability:
    """What `exploitability` found for an `agent` under `rules`, which was `weighed_by` some means.

    For each seat, `best_responses` has a perfect opponent's mean reward there, and `values` the
    agent's against itself. `best_response_wins` is the share of games that the opponent wins.
    `trained` says whether the agent was trained under these rules, if that is known.

    >>> tiny = crazy_eights_v0.env(**crazy_eights_v0.RULE_SETS["tiny"])
    >>> found = exploitability(tiny, "random")
    >>> round(found.exploitability, 4), round(found.value, 4)
    (0.3125, 0.4667)
    """

    rules: Rules
    agent: str
    weighed_by: str
    best_responses: tuple[float, ...]
    best_response_wins: float
    values: tuple[float, ...]
    trained: bool | None = None

    @property
    def exploitability(self) -> float:
        """A best response's mean reward over both seats. It is 0 for perfect play."""
        return sum(self.best_responses) / len(SEATS)

    @property
    def value(self) -> float:
        """The mean reward of `player_0` when the agent plays itself."""
        return self.values[0]

    def rows(self) -> list[Row]:
        """One flat dict, with the figures that are not by seat.

        >>> found.rows()[0]["agent"]
        'random'
        """
        data = {"agent": self.agent, "rules": str(self.rules)} | self.as_dict()
        return [{name: each for name, each in data.items() if not isinstance(each, tuple | dict)}]

    def as_dict(self) -> dict[str, Any]:
        """The figures as JSON-ready data, as `evaluate.py --exact --json` prints them.

        >>> found.as_dict()["weighed_by"]
        'coin tosses'
        """
        figures = {name: each for name, each in vars(self).items() if name != "rules"}
        return {
            **figures,
            "exploitability": self.exploitability,
            "value": self.value,
            "game": self.rules.game.name,
            "options": self.rules.options.as_dict(),
            "format_version": FORMAT_VERSION,
        }


def exploitability(env: Any, agent: Any, shares: bool = False) -> Exploitability:
    """How far `agent` is from perfect play, exactly, in the small game of `env`.

    `agent` is anything that `load_agent` takes. A network plays its best move, or with `shares` it
    picks each move with the probability that its policy gives it.

    >>> tiny = crazy_eights_v0.env(**crazy_eights_v0.RULE_SETS["tiny"])
    >>> found = exploitability(tiny, "champion", shares=True)
    """
    tree = tree_of(rules_to_score(env, "exploitability"))
    player = load_agent(agent, env, seed=None if isinstance(agent, Agent) else 0)
    ways = weighings(player)
    return _solve(tree, player, ways[-1] if flag("shares", shares) else ways[0], silent)


def every_way(rules: Rules, agent: Any, progress: Progress = silent) -> Iterator[Exploitability]:
    """`exploitability` as the agent plays and, if it is a network, also by its shares."""
    tree, player = tree_of(rules), load_agent(agent, rules, seed=0)
    return (_solve(tree, player, way, progress) for way in weighings(player))


def as_sheet(rows: Sequence[Exploitability]) -> Sheet:
    columns = ["weighed by", "exploitability", "a perfect opponent wins"]
    columns += [f"value as player_{seat}" for seat in SEATS]
    cells = [
        [
            each.weighed_by,
            f"{each.exploitability:z.6f}",
            f"{each.best_response_wins:.2%}",
            *(f"{figure:+z.6f}" for figure in each.values),
        ]
        for each in rows
    ]
    return Sheet(f"Exact figures for {rows[0].agent}", columns, cells)


def _solve(tree: GameTree, agent: Agent, way: Weighing, progress: Progress) -> Exploitability:
    tree.walk(progress)
    # Only a history shows the order in which a hand was dealt. Each order is as likely as another.
    cards = range(tree.rules.options.hand_size)
    orders = [*permutations(cards)] if agent.history else [(*cards,)]
    plan = np.zeros(tree.is_move.size)
    for done, order in enumerate(orders):

        def tell(share: float, done: int = done) -> None:
            progress((done + share) / len(orders), f"weighing {agent.name} by {way.name}")

        plan += _plan(tree, agent, way, order, tell) / len(orders)
    in_self_play = plan[tree.ends].prod(axis=0) * tree.chance
    met = ends_against_best_response(tree, plan)
    return Exploitability(
        tree.rules,
        agent.name,
        way.name,
        best_responses=(*(met * tree.rewards).sum(axis=1).tolist(),),
        best_response_wins=float((met * tree.wins).sum()) / len(SEATS),
        values=(*(in_self_play * tree.rewards).sum(axis=1).tolist(),),
        trained=has_trained(agent, tree.rules),
    )


def _plan(
    tree: GameTree, agent: Agent, way: Weighing, order: Sequence[int], tell: Callable[[float], None]
) -> Array:
    """For each sequence, the chance that the agent makes all of its choices."""
    plan = _no_choice_yet(tree)
    for level in tree.levels:
        reach = plan.ravel()[tree.parents[level]]
        reached = reach.nonzero()[0]  # The agent is not asked where it never goes.
        for part in in_parts(len(reached)):
            states = level.start + reached[part]
            views, masks, *histories = tree.seen_in(states, order, agent.history)
            shares = np.zeros((len(states), plan.shape[1]))
            shares[tree.is_move[states]] = way.shares(views, masks, *histories)[masks != 0]
            plan[states] = shares * (reach[reached[part]] / shares.sum(axis=1))[:, None]
            tell(states[-1] / len(plan))
    return plan.ravel()


def ends_against_best_response(tree: GameTree, plan: Array) -> Array:
    """The chance of each end, by the seat in which a best response to `plan` sits."""
    against = plan[tree.ends][::-1] * tree.chance
    return np.asarray(_best_response(tree, against)[tree.ends] * against)


def _best_response(tree: GameTree, against: Array) -> Array:
    """The plan that gains most in each seat, given the others' part in the chance of each end."""
    gains = np.bincount(tree.ends.ravel(), (against * tree.rewards).ravel(), tree.is_move.size)
    by_state = gains.reshape(tree.is_move.shape)
    by_state[~tree.is_move] = -np.inf
    for level in reversed(tree.levels):
        np.add.at(gains, tree.parents[level], by_state[level].max(axis=1))
    plan = _no_choice_yet(tree)
    for level in tree.levels:
        best = by_state[level].argmax(axis=1)
        plan[np.arange(level.start, level.stop), best] = plan.ravel()[tree.parents[level]]
    return plan.ravel()


def _no_choice_yet(tree: GameTree) -> Array:
    plan = np.zeros(tree.is_move.shape)
    plan[0, 0] = 1
    return plan
