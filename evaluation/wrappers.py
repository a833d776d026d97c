"""An evaluation plays by an env's rules alone, so it refuses an env that has more to it."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from cardnight.envs.games import Rules
from cardnight.errors import InputError

# The wrappers of Gymnasium, PettingZoo and Stable-Baselines3 that change no move and no win.
_HARMLESS = {
    "ActionMasker",
    "AssertOutOfBoundsWrapper",
    "Monitor",
    "NormalizeReward",
    "OrderEnforcing",
    "OrderEnforcingWrapper",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RewardWrapper",
    "TerminateIllegalWrapper",
    "VecCheckNan",
    "VecMonitor",
    "VectorRewardWrapper",
    "aec_to_parallel_wrapper",
    "parallel_to_aec_wrapper",
    "turn_based_aec_to_parallel_wrapper",
}
_NAME = attrgetter("__name__")


def rules_to_score(env: Any, user: str) -> Rules:
    """The rules of `env`. `user` names what will play by them."""
    rules = Rules.of(env).without_a_mix(user)
    wrappers = [kind for kind in _wrappers_of(env) if not _HARMLESS & {*map(_NAME, kind.__mro__)}]
    if wrappers:
        raise InputError(
            f"{user} cannot apply {', '.join(map(_NAME, wrappers))}, and would show the agents "
            "plain observations. Give it env.unwrapped. If your agent needs other observations, "
            "make them in its act(), with new_game() for any past frames"
        )
    return rules


def _wrappers_of(env: Any) -> Iterator[type]:
    innermost = getattr(env, "unwrapped", env)
    while env is not innermost and env is not None:
        yield type(env)
        held = vars(env)  # A wrapper would pass `getattr` on to the env inside.
        env = next(
            (held[key] for key in ("env", "venv", "aec_env", "par_env") if key in held), None
        )
