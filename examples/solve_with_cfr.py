"""Solve the rule set `tiny` with OpenSpiel's CFR+, and score the solution with both libraries.

python solve_with_cfr.py
cardnight-evaluate solve_with_cfr:solved --rules tiny --exact
"""

from typing import Any

import pyspiel

from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import exploitability
from cardnight.integrations.openspiel import PolicyAgent, load_game

ITERATIONS = 100


def solve(tree: Any) -> Any:
    solver = pyspiel.CFRPlusSolver(tree)
    for _ in range(ITERATIONS):
        solver.evaluate_and_update_policy()
    return solver.tabular_average_policy()


def solved(env: Any, seed: int | None = None) -> PolicyAgent:
    game = load_game(env)
    return PolicyAgent(game, solve(pyspiel.convert_to_cached_tree(game)), seed)


if __name__ == "__main__":
    env = crazy_eights_v0.env(**crazy_eights_v0.RULE_SETS["tiny"])
    game = load_game(env)
    tree = pyspiel.convert_to_cached_tree(game)  # Keeps the states in C++, for speed.
    policy = solve(tree)
    found = exploitability(env, PolicyAgent(game, policy))
    print(f"value for player_0:        {found.value:.4f} (perfect play gives 5/9)")
    print(f"exploitability, cardnight: {found.exploitability:.6f}")
    print(f"exploitability, OpenSpiel: {pyspiel.exploitability(tree, policy):.6f}")
