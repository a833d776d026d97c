"""What the PettingZoo and Gymnasium APIs share: their own arguments, and rendering."""

import inspect
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, takewhile
from typing import Any

from gymnasium import spaces

from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.compiled.compiling import F
from cardnight.envs.engine.events import Event
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.history import history_space
from cardnight.envs.engine.options import Options
from cardnight.envs.engine.tables import Tables
from cardnight.envs.rendering.picture import as_picture
from cardnight.envs.rendering.scene import as_text
from cardnight.errors import IllegalMoveError, InputError
from cardnight.validation import one_of

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2
RULES_OF_SPACE = "cardnight_rules"

Space = spaces.Space[Any]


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


def with_options(game: Game) -> Callable[[F], F]:
    """Expand a function's `**options` into the game's options, in its signature and docstring."""

    def decorate(function: F) -> F:
        signature, defaults = inspect.signature(function), game.options()
        *parameters, options = signature.parameters.values()
        summary = lines = f"**options: The options of {game.title}."
        for name, spec in game.options.specs().items():
            default = getattr(defaults, name)
            parameters.append(inspect.Parameter(name, options.KEYWORD_ONLY, default=default))
            lines += f"\n        {name}: {spec.help}"
            lines += f" ({', '.join(spec.choices)})." if spec.choices else "."
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace(summary, lines)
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


class NoGameError(RuntimeError, AttributeError):
    """Also an `AttributeError`, so that `hasattr` and debuggers can look at a new env."""


class Displayed:
    """What every env shows: its rules as a `repr`, table 0 in a notebook, and `menu_actions`."""

    game: Game
    options: Options

    def _dealt_tables(self) -> Tables | None:
        raise NotImplementedError

    @property
    def menu_actions(self) -> Ints:
        """The action at each place of the menu of the seat to act, and −1 after the last."""
        if (tables := self._dealt_tables()) is None:
            raise NoGameError("no game is in play: call reset() before reading menu_actions")
        return self._menu_actions(tables)

    def _menu_actions(self, tables: Tables) -> Ints:
        return tables.menu_actions()[0]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.game.in_words(self.options)}>"

    def _repr_png_(self) -> bytes | None:
        from PIL import Image

        if (tables := self._dealt_tables()) is None:
            return None
        Image.fromarray(frame(tables, 0, "rgb_array")).save(file := io.BytesIO(), "PNG")
        return file.getvalue()


def frame(tables: Tables, index: int, render_mode: str | None) -> Any:
    return render(tables.game, tables.describe(index), render_mode, tables.last_step(index))


def render(
    game: Game, table: dict[str, Any], render_mode: str | None, last_step: Sequence[Event] = ()
) -> str | Array | None:
    if render_mode is None:
        warnings.warn(f"render() needs a render_mode: {', '.join(RENDER_MODES)}", stacklevel=3)
        return None
    scene = game.scene(table)._replace(last_move=_in_words(game, last_step))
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
    if unused := [name for name in options if name != "deck"]:
        # Not an error, because PettingZoo's own checker passes a made-up option.
        warnings.warn(f"reset() has no option {unused}: it takes only 'deck'", stacklevel=3)
    if "deck" in options:
        tables.stack(options["deck"], indices)


def not_in_play(call: str) -> RuntimeError:
    return RuntimeError(f"no game is in play: call reset() before {call}()")
