"""What the PettingZoo and Gymnasium APIs share: their own arguments, and rendering."""

import inspect
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, takewhile
from typing import Any

from gymnasium import spaces

from cardnight.envs.compiled.arrays import Ints
from cardnight.envs.compiled.compiling import F
from cardnight.envs.engine.events import Event
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.history import history_space
from cardnight.envs.engine.options import Options
from cardnight.envs.engine.tables import Tables
from cardnight.envs.rendering.picture import as_picture
from cardnight.envs.rendering.scene import as_text
from cardnight.errors import IllegalMoveError, InputError, unknown
from cardnight.validation import one_of

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2
RULES_OF_SPACE = "cardnight_rules"
_FORFEITS_IN_A_ROW = 300
_HELP = {
    "render_mode": '"ansi", "human" or "rgb_array"',
    "illegal": '"forfeit" the game at an illegal move, or "raise" an error. By default it is '
    f"forfeited, but some {_FORFEITS_IN_A_ROW} forfeits in a row raise an error",
    "skip_forced": "automatically play the steps that have only one legal move",
    "history": "how many of the seat's latest events to give with its observation",
    "menu": "observe a list of the legal moves' features, and act by an index into that list",
    "tables": "how many tables. They are dealt straight away, so no `reset()` is needed",
    "seed": "fixes every deal",
    "mix": "further rule sets, each as changes to the options. The tables take all in turn",
    "threads": "the most threads that step the tables. The games are the same with any number",
}

Space = spaces.Space[Any]


class Referee:
    """Decides what an illegal move costs.

    With no `illegal` it is a forfeit, since env checkers ignore the mask. But a long run of
    forfeits raises an error, because a learner that ignores the mask learns nothing.
    """

    def __init__(self, illegal: str | None, tables: int) -> None:
        # Many tables may all forfeit before any has had the time to finish a game.
        self._most = _FORFEITS_IN_A_ROW + tables if illegal is None else math.inf
        self._raises = illegal is not None and (
            one_of("value of illegal", illegal, ("forfeit", "raise")) == "raise"
        )
        self._warned = False
        self.in_a_row = 0  # The env sets this to 0 when a game ends fairly.

    def object_to(self, error: IllegalMoveError, offenders: int = 1) -> None:
        """Raise the error, or return so that the offenders forfeit."""
        if self._raises:
            raise error
        self.in_a_row += offenders
        if self.in_a_row > self._most:
            raise IllegalMoveError(
                f"{self.in_a_row:,} games in a row have ended in an illegal move. Choose from the "
                "action masks, as MaskablePPO does, or make the env with menu=True, where every "
                f"action is legal. To allow this, pass illegal='forfeit'. In this game, {error}"
            )
        if not self._warned:
            self._warned = True
            advice = "Choose from the action mask, or pass illegal='raise' to get an error."
            warnings.warn(f"{error}. That forfeits the game. {advice}", stacklevel=4)


def documented(game: Game) -> Callable[[F], F]:
    """Spell out a function's arguments and the game's `**options`, in its signature and help."""

    def decorate(function: F) -> F:
        signature, defaults = inspect.signature(function), game.options()
        *parameters, options = signature.parameters.values()
        lines = [f"{each.name}: {_HELP[each.name]}" for each in parameters]
        for name, spec in game.options.specs().items():
            default = getattr(defaults, name)
            parameters.append(inspect.Parameter(name, options.KEYWORD_ONLY, default=default))
            lines.append(f"{name}: {spec.help} ({', '.join(spec.choices)})".removesuffix(" ()"))
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        summary, example = inspect.cleandoc(function.__doc__ or "").split("\n\n")
        function.__doc__ = "\n\n".join([summary, "\n    ".join(["Args:", *lines]), example])
        return function

    return decorate


def checked_render_mode(render_mode: str | None) -> str | None:
    return None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)


def spaces_of(tables: Tables, options: Options) -> tuple[dict[str, Space], Space]:
    """The observation spaces by key ("observation" and any "history"), and the action space."""
    game = tables.game
    seen: dict[str, Space] = {
        "observation": tables.space(game.menu if tables.on_menu else game.view)
    }
    # A saved model stores its spaces, so this tag tells it which rules it was trained under.
    vars(seen["observation"])[RULES_OF_SPACE] = {game.env_name: options.as_dict()}
    if tables.history_length:
        cards = max(len(game.card_names(each)) for each in tables.rule_sets)
        sizes = len(game.events), game.seats, cards
        seen["history"] = history_space(tables.history_length, *sizes)
    return seen, spaces.Discrete(game.sizes(tables.on_menu)[1])


def frame(tables: Tables, index: int, render_mode: str | None) -> Any:
    if render_mode is None:
        warnings.warn(f"render() needs a render_mode: {', '.join(RENDER_MODES)}", stacklevel=3)
        return None
    game, last_step = tables.game, tables.last_step(index)
    scene = game.scene(tables.describe(index))._replace(last_move=_in_words(game, last_step))
    if render_mode == "rgb_array":
        return as_picture(scene)
    if render_mode == "ansi":
        return as_text(scene)
    print(as_text(scene), end="\n\n")
    return None


def _in_words(game: Game, events: Sequence[Event]) -> str:
    """A step's events as one line. Merges events that differ only by card, and omits a new deal."""
    sentences = []
    move = takewhile(lambda event: event.kind != "round", events)
    for event, alike in groupby(move, lambda event: event._replace(card=None)):
        cards = " ".join(each.card for each in alike if each.card)
        sentences.append(game.events.sentence(event._replace(card=cards)))
    return ", ".join(sentences)


def apply_reset_options(
    tables: Tables, options: Mapping[str, Any] | None, indices: Ints | None = None
) -> None:
    if options is None:
        return
    if not isinstance(options, Mapping):
        raise InputError(f"reset options must be a dict such as {{'deck': [...]}}, not {options!r}")
    # PettingZoo's own checker passes the made-up option "options".
    for name in options.keys() - {"deck", "options"}:
        raise unknown("reset option", name, ["deck"])
    if "deck" in options:
        tables.stack(options["deck"], indices)


def not_in_play(call: str) -> RuntimeError:
    return RuntimeError(f"no game is in play: call reset() before {call}()")
