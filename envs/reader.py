"""An observation in its other forms, as English, as data or as a menu, and a reply as an action."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine import events
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.known import Known, options_in
from cardnight.envs.engine.observations import arrays_of, checked_views
from cardnight.envs.engine.options import Options
from cardnight.envs.language import replies
from cardnight.envs.language.vocabulary import the
from cardnight.errors import IllegalMoveError, InputError

_HOW_TO_ANSWER = 'End your reply with "Answer:" and then one of these moves, or its number.'


def _name_of(place: int) -> str:
    return f"player_{place}"


def _choices(known: Known) -> list[dict[str, Any]]:
    names, legal = known.game.action_names, bitset.members_of(known.table.legal)
    return [{"move": names[action], **known.wording.choice(action)} for action in legal]


def _events(game: Game, options: Options, history: Any) -> list[events.Event]:
    """The history's events. The cards dealt are left out, since the hand shows them."""
    kinds, cards = [*game.events], game.card_names(options)
    try:
        told = [
            events.from_row(row, kinds, cards) for row in np.asarray(history).tolist() if row[0]
        ]
    except (IndexError, TypeError, ValueError):
        raise InputError("the history is not one of this game's") from None
    return [event for event in told if event.kind != "deal"]


def _story(known: Known, history: Any) -> list[str]:
    told = _events(known.game, known.options, history)
    worded = (event._replace(card=event.card and the(event.card)) for event in told)
    return [known.wording.retold(known.game.events.sentence(event)) for event in worded]


class Reader:
    """Reads one game's observations. Each game's module offers these methods as its functions."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def as_menu(self, observation: Mapping[str, Any]) -> dict[str, Array]:
        """A plain `observation` as `menu=True` would give it, and with its "menu_actions".

        It is a dict with "observation" and "action_mask", whose arrays are one row or many.

        >>> env = crazy_eights_v0.env()
        >>> env.reset(seed=0)
        >>> env.step(crazy_eights_v0.as_menu(env.last()[0])["menu_actions"][0])
        """
        game = self._game
        views, masks = arrays_of(observation)
        if is_one := np.ndim(views) == 1:
            views, masks = [views], [masks]
        views, masks = checked_views(game, views, masks, or_menus=True)
        if views.shape[1] == game.menu.size:
            raise InputError("this observation is a menu already")
        menus: tuple[Array, ...] = *game.menu.offer(views, masks), game.menu.actions_in(masks)
        made = zip(("observation", "action_mask", "menu_actions"), menus, strict=True)
        return {**observation, **{key: rows[0] if is_one else rows for key, rows in made}}

    def as_data(self, observation: Mapping[str, Any]) -> dict[str, Any]:
        """A plain `observation` in the game's own words, as a `cmd:` program is sent it in JSON.

        >>> env = crazy_eights_v0.env()
        >>> env.reset(seed=0)
        >>> move = crazy_eights_v0.as_data(env.last()[0])["legal"][0]
        """
        game, (values, mask) = self._game, arrays_of(observation)
        views, masks = checked_views(game, [values], [mask])
        options = options_in(game, view := game.view.read(views[0]))
        told = _events(game, options, observation.get("history", []))
        return {
            "game": game.name,
            "legal": [game.action_names[action] for action in masks[0].nonzero()[0]],
            **game.wording.data(view, options),
            "history": [event._asdict() for event in told],
            "options": options.as_dict(),
        }

    def text(self, observation: Mapping[str, Any]) -> str:
        """An observation in English: the rules, what the seat sees, any history, the legal moves.

        The `observation` is a dict with "observation" and "action_mask", and perhaps "history".

        >>> env = crazy_eights_v0.env(history=20)
        >>> env.reset(seed=0)
        >>> prompt = crazy_eights_v0.text(env.last()[0])
        """
        known = Known(self._game, observation)
        wording = known.wording
        seats = f"You are player_0 of {known.options.players}, and the numbers go to your left."
        parts = {
            f"The rules of {known.game.title}:": [
                *wording.how_to_play,
                *wording.rules_in_force(),
                seats,
            ],
            "What has happened, the latest last:": _story(known, observation.get("history", [])),
            "The table now:": wording.facts(known.view, _name_of),
        }
        blocks = ["\n- ".join([heading, *lines]) for heading, lines in parts.items() if lines]
        if why := known.why_no_move():
            return "\n\n".join([*blocks, why])
        choices = _choices(known)
        menu = [f"{number}. {choice['label']}" for number, choice in enumerate(choices, 1)]
        asked = f"{wording.prompt(_name_of)} Your legal moves:".strip()
        return "\n\n".join([*blocks, "\n".join([asked, *menu]), _HOW_TO_ANSWER])

    def parse_move(self, reply: str, observation: Mapping[str, Any]) -> int:
        """The action that a `reply` such as "I play the 8 of clubs" names, in this `observation`.

        Raises a `ValueError` that says why, if the reply names no move or an illegal one. A bare
        number picks from the list of legal moves that `text` gives, counting from 1.

        >>> env = crazy_eights_v0.env()
        >>> env.reset(seed=0)
        >>> env.step(crazy_eights_v0.parse_move("1", env.last()[0]))
        """
        game, known = self._game, Known(self._game, observation)
        if not isinstance(reply, str):
            raise InputError(f"a move in words is a str, not {type(reply).__name__}")
        if why := known.why_no_move():
            raise IllegalMoveError(why)
        name, choices = reply.strip(), _choices(known)
        if name not in game.action_names:
            if not (typed := replies.read(reply, choices, known.wording.read_move)):
                labels = "; ".join(choice["label"] for choice in choices)
                raise InputError(f"{name[:60]!r} is not a move. The legal moves: {labels}.")
            name = typed.move
        action = game.action_names.index(name)
        if refusal := game.refusal(known.table, action):
            raise IllegalMoveError(refusal)
        return action
