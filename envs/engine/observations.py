"""Observations and masks that come from outside, and their validation."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Floats, Masks
from cardnight.envs.compiled.compiling import kernel
from cardnight.envs.engine.game import Game
from cardnight.errors import InputError

_PLAIN: Any = ("C_CONTIGUOUS", "ALIGNED", "WRITEABLE", "ENSUREARRAY")


def arrays_of(observation: Mapping[str, Any]) -> tuple[Any, Any]:
    """An observation dict's values and mask, as they were given."""
    if not isinstance(observation, Mapping) or {"observation", "action_mask"} - {*observation}:
        raise InputError(
            "an observation is a dict with 'observation' and 'action_mask'. "
            "Gymnasium's envs give the mask in their info"
        )
    return observation["observation"], observation["action_mask"]


def checked_masks(masks: Any) -> Masks:
    given = np.asarray(masks)
    legal: Masks = np.asarray(given == 1, np.int8, "C")
    if not np.array_equal(legal, given):
        raise InputError(
            "an action mask has 1 or True for a legal move and 0 for the others, not "
            f"{given[legal != given].tolist()[0]!r}. If it is added to logits, give mask == 0"
        )
    return legal


def checked_views(
    game: Game, observations: Any, masks: Any, or_menus: bool = False
) -> tuple[Floats, Masks]:
    """Validate the arrays and convert them for compiled code, which checks no bounds itself."""
    try:
        views = np.require(observations, np.float32, _PLAIN)
        masks = np.asarray(masks, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"observations and masks must be arrays of numbers: {error}") from None
    legal = checked_masks(masks)
    is_menu = views.shape[1:] == (game.menu.size,)
    if is_menu and not or_menus:
        raise InputError(
            "this agent plays from the plain observation, and was given a menu: "
            "make the env without menu=True, or give the agent as `opponents`"
        )
    layout = game.menu if is_menu else game.view.form_of(views.shape)
    rows, size, actions = views.shape[:1], layout.size, game.sizes(is_menu)[1]
    if views.shape != (*rows, size) or legal.shape != (*rows, actions):
        raise InputError(
            f"{game.title} needs observations of shape (n, {size}) and masks of "
            f"shape (n, {actions}), not {views.shape} and {legal.shape}"
        )
    row = _first_unusable(views, legal, *layout.bounds)
    if row >= 0 and not legal[row].any():
        raise InputError(f"mask {row} allows no move: ask an agent only on its own turn")
    if row >= 0:
        raise InputError(f"observation {row} has a value outside {game.title}'s observation space")
    return views, legal


@kernel
def _first_unusable(views: Floats, masks: Masks, low: Floats, high: Floats) -> int:
    for row in range(len(views)):
        view, inside = views[row], True
        for index in range(len(view)):
            inside &= (low[index] <= view[index]) & (view[index] <= high[index])
        if not inside or bitset.marked(masks[row]) == bitset.EMPTY:
            return row
    return -1
