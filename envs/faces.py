"""What the PettingZoo and Gymnasium faces share: their own arguments, and rendering."""

import warnings
from collections.abc import Mapping
from typing import Any

from cardnight.envs.arrays import Array
from cardnight.envs.game import Game
from cardnight.envs.options import one_of
from cardnight.envs.picture import as_picture
from cardnight.envs.scene import as_text
from cardnight.envs.tables import Tables
from cardnight.errors import IllegalMoveError, InputError

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2


class Referee:
    """Decides what an illegal move costs."""

    def __init__(self, illegal: str) -> None:
        self._raises = one_of("value of illegal", illegal, ("forfeit", "raise")) == "raise"
        self._warned = False

    def object_to(self, error: IllegalMoveError) -> None:
        """Raise the error, or return so that the offender forfeits."""
        if self._raises:
            raise error
        if not self._warned:
            self._warned = True
            advice = "Choose from the action mask, or pass illegal='raise' to get an error."
            warnings.warn(f"{error}. That forfeits the game. {advice}", stacklevel=4)


def checked_render_mode(render_mode: str | None) -> str | None:
    return None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)


def render(game: Game, table: dict[str, Any], render_mode: str | None) -> str | Array | None:
    if render_mode is None:
        warnings.warn(f"render() needs a render_mode: {', '.join(RENDER_MODES)}", stacklevel=3)
        return None
    scene = game.scene(table)
    if render_mode == "rgb_array":
        return as_picture(scene)
    if render_mode == "ansi":
        return as_text(scene)
    print(as_text(scene), end="\n\n")
    return None


def apply_reset_options(tables: Tables, options: Mapping[str, Any] | None) -> None:
    if options is None:
        return
    if not isinstance(options, Mapping):
        raise InputError(f"reset options must be a dict such as {{'deck': [...]}}, not {options!r}")
    if unused := [name for name in options if name != "deck"]:
        # Not an error, because PettingZoo's own checker passes a made-up option.
        warnings.warn(f"reset() has no option {unused}: it takes only 'deck'", stacklevel=3)
    if "deck" in options:
        tables.stack(options["deck"])


def not_in_play(call: str) -> RuntimeError:
    return RuntimeError(f"no game is in play: call reset() before {call}()")
