"""A `Contest` does not apply an env's wrappers, so it warns of those that may matter."""

import warnings
from collections.abc import Iterator
from typing import Any

# The wrappers of Gymnasium, PettingZoo and Stable-Baselines3 that only check or log.
_HARMLESS = {
    "AssertOutOfBoundsWrapper",
    "Monitor",
    "OrderEnforcing",
    "OrderEnforcingWrapper",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "TerminateIllegalWrapper",
    "VecCheckNan",
    "VecMonitor",
    "aec_to_parallel_wrapper",
    "parallel_to_aec_wrapper",
    "turn_based_aec_to_parallel_wrapper",
}


def warn_of_wrappers(env: Any) -> None:
    if dropped := [name for name in _wrappers_of(env) if name not in _HARMLESS]:
        warnings.warn(
            "Contest takes only the rules from an env, so agents get plain observations, without "
            f"{', '.join(dropped)}. If yours needs others, make them in its act(), with "
            "new_game() for any past frames. Give env.unwrapped to leave out this warning.",
            stacklevel=4,
        )


def _wrappers_of(env: Any) -> Iterator[str]:
    innermost = getattr(env, "unwrapped", env)
    while env is not innermost and env is not None:
        yield type(env).__name__
        held = vars(env)  # A wrapper would pass `getattr` on to the env inside.
        env = next(
            (held[key] for key in ("env", "venv", "aec_env", "par_env") if key in held), None
        )
