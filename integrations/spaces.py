"""Inferring a model's game, rules and use of the menu from its spaces."""

from typing import Any

from gymnasium import spaces

from cardnight.envs.api import RULES_OF_SPACE
from cardnight.envs.games import GAMES, Rules
from cardnight.errors import InputError


def split_history(observations: Any) -> tuple[Any, int]:
    """The space of the observation alone, and the length of any history beside it."""
    if isinstance(observations, spaces.Dict) and {*observations} == {"observation", "history"}:
        return observations["observation"], (observations["history"].shape or (0,))[0]
    return observations, 0


def read_spaces(name: str, observations: Any, actions: Any) -> tuple[Rules, bool]:
    known = {game.sizes(menu): (game, menu) for game in GAMES.values() for menu in (False, True)}
    known |= {game.sizes(False, shows_rules=True): (game, False) for game in GAMES.values()}
    if isinstance(observations, spaces.Box) and isinstance(actions, spaces.Discrete):
        sizes = (*observations.shape, int(actions.n))
        if sizes in known:
            game, menu = known[sizes]
            tag = getattr(observations, RULES_OF_SPACE, {})
            options = game.options_from(tag.get(game.env_name, {}))
            return Rules(game, options, tuple(tag.get("mix", ()))), menu
    offered = "; ".join(
        f"{game.title}{' on the menu' * menu} has {size} values and {count} actions"
        for (size, count), (game, menu) in known.items()
    )
    given = f"{type(observations).__name__} of shape {observations.shape}"
    raise InputError(
        f"{name} has spaces that no cardnight env has: it observes a {given}, and its actions are "
        f"{actions}. {offered}. If wrappers changed them, use an agent of your own"
    )
