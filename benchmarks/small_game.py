"""Print the table of docs/exact.md, and draw its plot: exact figures for the rule set `small`.

Runs that are not yet in `--runs` are trained first. To see what holds self-play back, this also
solves the game by CFR+. It then limits that solution to what the menu's features tell apart, and
fits the network that `train.py` uses to it.
"""

import argparse
import csv
import subprocess
import sys
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from matplotlib.ticker import EngFormatter
from sb3_contrib import MaskablePPO

from cardnight.agents.network import Network
from cardnight.envs import crazy_eights_v0
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.games import Rules
from cardnight.evaluation import exploitability, plots
from cardnight.evaluation.exact import ends_against_best_response, every_way
from cardnight.evaluation.game_tree import AT_ONCE, SEATS, GameTree, in_parts, tree_of
from cardnight.integrations.sb3 import MovePolicy
from cardnight.storage import read_toml, write_atomically

ROOT = Path(__file__).resolve().parent.parent
SMALL = crazy_eights_v0.RULE_SETS["small"]
RULES = Rules.of(crazy_eights_v0.env(**SMALL))
HAND = range(RULES.options.hand_size)
RUNS: dict[str, list[Any]] = {
    "default": ["--rules", "small", "--steps", "4000000"],
    "self-play": ["--config", ROOT / "configs" / "small-self-play.toml"],
}
CFR_ITERATIONS, FITTING_STEPS = 300, 2000


def plan_of(tree: GameTree, shares: Array) -> Array:
    plan = shares.copy()
    for level in tree.levels:
        plan[level] *= plan.ravel()[tree.parents[level], None]
    return plan


def in_proportion(tree: GameTree, weights: Array) -> Array:
    weights = weights + 1e-30 * tree.is_move
    return weights / weights.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


def equilibrium(tree: GameTree) -> Array:
    """CFR+'s average plan."""
    regrets, average = np.zeros((2, *tree.is_move.shape))
    for iteration in range(1, CFR_ITERATIONS + 1):
        for seat in SEATS:
            shares = in_proportion(tree, regrets)
            plan = plan_of(tree, shares)
            paid = plan.ravel()[tree.ends[1 - seat]] * tree.rewards[seat]
            gains = np.bincount(tree.ends[seat], paid, plan.size).reshape(plan.shape)
            for level in reversed(tree.levels):
                worth = (gains[level] * shares[level]).sum(axis=1)
                np.add.at(gains.ravel(), tree.parents[level], worth)
                regrets[level] += (gains[level] - worth[:, None]) * tree.is_move[level]
            np.maximum(regrets, 0, out=regrets)
        average += iteration * plan
    return average / average[0, 0]  # type: ignore[no-any-return]


def pooled_by_menu(tree: GameTree, plan: Array) -> Array:
    """The plan, with its shares averaged over all the states that have the same menu."""
    states, keys = np.arange(1, len(plan)), [0]
    for part in in_parts(len(states)):
        menus, _ = crazy_eights_v0.MENU.offer(*tree.seen_in(states[part], HAND, 0))
        keys += [hash(menu.tobytes()) for menu in menus]
    groups, pooled = np.unique(keys, return_inverse=True)[1], np.zeros_like(plan)
    np.add.at(pooled, groups, plan)
    return plan_of(tree, in_proportion(tree, pooled[groups]))


def print_plan(name: str, tree: GameTree, plan: Array) -> None:
    gains = ends_against_best_response(tree, plan.ravel()) * tree.rewards
    print(f"| {name} |  | {gains.sum() / len(SEATS):.3f} |", flush=True)


def fitted_network(tree: GameTree, plan: Array) -> Network:
    """A default run's network, taught the plan's shares in the states that the plan reaches."""
    policy: Any = MaskablePPO(
        MovePolicy, gymnasium.make(RULES.game.gymnasium_id, **SMALL), seed=0
    ).policy
    generator, reach = np.random.default_rng(0), plan[1:].sum(axis=1)
    shares, ladder = in_proportion(tree, plan), reach.cumsum() / reach.sum()
    for step in range(FITTING_STEPS):
        policy.optimizer.param_groups[0]["lr"] = 0.003 * (1 - step / FITTING_STEPS)
        states = 1 + ladder.searchsorted(generator.random(AT_ONCE))
        views, masks = tree.seen_in(states, HAND, 0)
        logits = policy.get_distribution(torch.from_numpy(views), masks).distribution.logits
        wanted = torch.from_numpy(shares[states][tree.is_move[states]])
        policy.optimizer.zero_grad()
        (-(logits[masks != 0] * wanted).sum() / AT_ONCE).backward()
        policy.optimizer.step()
    return Network("fitted", RULES.game, 0, policy.weights())


def print_row(name: str, *agents: Any) -> None:
    found = [[*every_way(RULES, agent)] for agent in agents]
    cells = [
        ", ".join(f"{each.exploitability:.3f}" for each in way) for way in zip(*found, strict=True)
    ]
    print(f"| {name} | {' | '.join([*cells, ''][:2])} |", flush=True)


def draw(runs: dict[str, list[Path]]) -> None:
    axes = plots.new_axes(4.5)
    for number, (name, folders) in enumerate(runs.items()):
        for folder in folders:
            log = [*csv.DictReader((folder / "log.csv").read_text("utf-8-sig").splitlines())]
            points = ([float(row[key]) for row in log] for key in ("steps", "exploitability"))
            axes.plot(*points, f"C{number}", linewidth=1, label=name * (folder == folders[0]))
    for name, dashes in ("heuristic", "--"), ("champion", ":"):
        height = exploitability(RULES, name).exploitability
        axes.axhline(height, color=plots.GREY, linestyle=dashes, label=name)
    axes.set(xlabel="decisions trained on", ylabel="exploitability of the best move", ylim=(0, 0.3))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.figure.legend(loc="outside right upper", frameon=False)
    write_atomically(ROOT / "docs" / "images" / "small.png", plots.as_png(axes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=Path("runs", "small"), metavar="DIR")
    folder = parser.parse_args().runs
    torch.set_num_threads(1)
    for name, flags in RUNS.items():
        if not (folder / name).exists():
            command: list[Any] = [sys.executable, ROOT / "train.py", *flags, "--out", folder / name]
            subprocess.run(command, check=True, stdout=sys.stderr)
    runs = {"against heuristic": [folder / "default"]}
    for config in sorted((folder / "self-play").glob("*/config.toml")):
        entropy = read_toml(config)["entropy"]
        runs.setdefault(f"self-play, entropy {entropy}", []).append(config.parent)
    print("| agent | as it plays | by its shares |\n|---|---|---|")
    for name in "random", "greedy", "heuristic", "expert", "champion":
        print_row(f"`{name}`", name)
    for name, folders in runs.items():
        print_row(name, *folders)
    draw(runs)
    tree = tree_of(RULES)
    plan = equilibrium(tree)
    print_plan("the solution", tree, plan)
    print_plan("the solution, pooled by menu", tree, pooled_by_menu(tree, plan))
    print_row("the network, fitted to the solution", fitted_network(tree, plan))
    value = plan.ravel()[tree.ends].prod(axis=0) @ tree.rewards[0] * tree.chance
    print(f"\nThe solution's value for player_0 is {value:.3f}.")


if __name__ == "__main__":
    main()
