"""Whole tables that agree with what one seat has seen, for any agent that looks ahead."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cardnight.agents.roster import ROSTERS
from cardnight.envs.batch import Batch
from cardnight.envs.engine.known import Known
from cardnight.envs.engine.seeds import Purpose, generators
from cardnight.envs.games import Rules
from cardnight.envs.mix import has_random_rules, is_among
from cardnight.errors import InputError
from cardnight.validation import flag, whole_number

MAX_WORLDS = 100_000


def sample_worlds(
    env: Any,
    observation: Mapping[str, Any],
    count: int,
    seed: int | None = None,
    beliefs: bool = False,
) -> Batch:
    """Sample determinizations: a batch of tables at which seat 0 sees exactly `observation`.

    Args:
        env: Any env or batch. Only its game and options are read, and never its cards.
        observation: A dict with "observation" and "action_mask", of a seat that is to act.
        count: How many tables, up to 100,000.
        seed: Fixes the hidden cards and all later shuffles.
        beliefs: In Crazy Eights, favour hands with which `champion` would play as the others did.

    >>> env = crazy_eights_v0.env()
    >>> env.reset(seed=0)
    >>> worlds = sample_worlds(env, env.last()[0], 256, seed=0)
    >>> worlds.step(worlds.random_actions())
    """
    rules, count = Rules.of(env), whole_number("count", count, 1, MAX_WORLDS)
    known = Known(rules.game, observation)
    if not (has_random_rules(rules.mix) or is_among(known.options, rules)):
        raise InputError(
            f"the observation is of {Rules(rules.game, known.options)}, not of {rules}"
        )
    rng = generators(seed, Purpose.AGENTS, np.zeros(1))[0]
    seen = known.values, observation["action_mask"]
    tables = ROSTERS[rules.game].determinizer(*seen, rng, flag("beliefs", beliefs)).tables(count)
    tables.structs["max_steps"] = rules.options.max_steps
    options = replace(known.options, max_steps=rules.options.max_steps)
    is_envs = rules.game.new_table(options) == rules.game.new_table(rules.options)
    worlds = Batch(rules.game, count, seed, **(rules.options if is_envs else options).as_dict())
    worlds._go_on_from(tables.structs)
    return worlds
