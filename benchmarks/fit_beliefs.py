"""Fit the odds in agents/crazy_eights/beliefs.py to games of the champion against itself.

The odds maximise the likelihood of the real hands. Each round is a Newton step, which compares the
clues in the real hands with those in sampled hands. The order of the real cards' ages is sampled.
"""

import argparse
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from cardnight.agents import load_agent
from cardnight.agents.crazy_eights.beliefs import ODDS, WEIGHTS
from cardnight.agents.crazy_eights.determinization import Determinizer
from cardnight.envs import crazy_eights_v0
from cardnight.envs.compiled.arrays import Array

RULES: list[dict[str, Any]] = [{}, {"special": True}, {}, {"special": True}, {"players": 4}]
TABLES, STEPS_BETWEEN_SAMPLES, SAMPLES = 256, 5, 3


def decisions(
    options: dict[str, Any], count: int, seed: int
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield an observation, its mask, and each real hand as a count of each card, by place."""
    batch = crazy_eights_v0.batch(TABLES, seed=seed, **options)
    champion, layout = load_agent("champion", batch, seed), batch.game.state
    for _ in range(40):
        batch.step(champion.act_batch(batch.observations, batch.masks))
    while count > 0:
        for _ in range(STEPS_BETWEEN_SAMPLES):
            batch.step(champion.act_batch(batch.observations, batch.masks))
        for table in np.flatnonzero(batch.masks.sum(axis=1) > 1).tolist():
            hands = layout.read(batch.state(table)).hands[: batch.options.players]
            yield (
                batch.observations[table],
                batch.masks[table],
                np.roll(hands, -batch.seats[table], 0),
            )
            count -= 1


def clues_in(deal: Determinizer) -> Array:
    places = np.arange(len(deal.owners))
    return np.asarray(deal.clues[places, deal.order[places]].sum(axis=0))


def real_and_sampled(view: Array, mask: Array, hands: Array, weights: Array, rng: Array) -> Array:
    deal, rows = Determinizer(view, mask, rng), []
    deal.believe(weights)
    for _ in range(SAMPLES):
        deal.tables(2)
        rows.append(clues_in(deal))
    deal.barred[:-1][hands[deal.owners][:, deal.cards] == 0] = deal.barred.min(initial=-1000)
    deal.believe(weights)
    deal.tables(1)
    return np.array([clues_in(deal), *rows])


def share_unlike_champion(name: str, seed: int) -> float:
    batch, unlike = crazy_eights_v0.batch(TABLES, seed=seed), []
    agents = [load_agent(each, batch, seed) for each in (name, "champion")]
    for _ in range(400):
        own, usual = (agent.act_batch(batch.observations, batch.masks) for agent in agents)
        unlike.extend((own != usual)[batch.masks.sum(axis=1) > 1])
        batch.step(own)
    return float(np.mean(unlike))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=6000, help="for each set of rules")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    weights, rng = WEIGHTS.copy(), np.array([given.seed], np.uint64)
    for number in range(given.rounds):
        seeds = enumerate(RULES, (given.seed + number) * len(RULES))
        seen = chain(*(decisions(options, given.decisions, seed) for seed, options in seeds))
        clues = np.array([real_and_sampled(*each, weights, rng) for each in seen])
        real, sampled = clues[:, 0], clues[:, 1:]
        spread = (sampled - sampled.mean(axis=1, keepdims=True)).reshape(-1, len(weights))
        curvature = spread.T @ spread / (SAMPLES - 1) + np.eye(len(weights))
        step = np.linalg.solve(curvature, (real - sampled.mean(axis=1)).sum(axis=0))
        weights += step.clip(-1, 1)
        print(f"# Round {number + 1}: the largest step in log-odds was {abs(step).max():.2f}")
    for name, weight in zip(ODDS, weights, strict=True):
        print(f"{name} = {np.exp(weight):.2f}")
    print(f"OTHERS_DIFFER = {share_unlike_champion('expert', given.seed):.2f}")


if __name__ == "__main__":
    main()
