"""The coach's costs and a review's, against long playouts. Too slow for `make test`."""

import numpy as np
import pytest
from helpers.opponents import with_a_habit

from cardnight.agents import load_agent
from cardnight.agents.costs import Playouts, chances_of
from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.games import Rules
from cardnight.evaluation import Contest

pytestmark = pytest.mark.full_coach


def decisions(env, count):
    """The last few of each game, which are quick to play out and matter most."""
    champion, found, seed = load_agent("champion", env, 0), [], 0
    while len(found) < count:
        env.reset(seed=(seed := seed + 1))
        game = []
        while not any(env.last()[2:4]):
            game.append(env.last()[0])
            env.step(champion.act(game[-1]))
        found += [seen for seen in game if seen["action_mask"].sum() > 1][-8::2]
    return found[:count]


@pytest.mark.parametrize("env", [crazy_eights_v0.env(), old_maid_v0.env(players=3, tease=True)])
def test_hints_show_the_real_costs_and_hardly_any_false_one(env):
    rules, champion, false, real = Rules.of(env), load_agent("champion", env), [], []
    for seen in decisions(env, 60):
        moves = seen["action_mask"].nonzero()[0].tolist()
        shown = np.array(chances_of(rules, seen, moves).costs)
        if shown.any() or len(real) < 12:
            rates = Playouts(champion, seen, 1).wins(moves, 0, 4000).mean(axis=0)
            true = rates.max() - rates
            false.append(any((shown > 0) & ((true < 1) | (shown >= true + 7))))
            real += [*shown[true >= 10]]
    assert sum(false) <= 1
    assert len(real) >= 5
    assert all(real)


def test_a_reviews_costs_add_up_to_the_win_rate_that_is_lost():
    env = crazy_eights_v0.env()
    agents = {"habit": with_a_habit(env, "suit"), "champion": "champion"}
    worse, better = (
        each.win_rate.value for each in Contest(env, 10_000).versus(agents, "heuristic").results
    )
    habit, champion = (Contest(env, 200).review(each).rows() for each in agents.values())
    assert habit[0]["low"] - 1 < 100 * (better - worse) < habit[0]["high"] + 1
    assert sum(abs(row["cost"]) for row in champion) < 0.5
