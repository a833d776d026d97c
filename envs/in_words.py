"""Describes an observation in English, and parses a reply into an action."""

from collections.abc import Mapping
from typing import Any

from cardnight.envs.compiled import bitset
from cardnight.envs.engine import events
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.known import Known
from cardnight.envs.language import replies
from cardnight.envs.language.vocabulary import the
from cardnight.errors import IllegalMoveError, InputError

_HOW_TO_ANSWER = 'End your reply with "Answer:" and then one of these moves, or its number.'


def _name_of(place: int) -> str:
    return f"player_{place}"


def _choices(known: Known) -> list[dict[str, Any]]:
    names, legal = known.game.action_names, bitset.members_of(known.table.legal)
    return [{"move": names[action], **known.wording.choice(action)} for action in legal]


def text(game: Game, observation: Mapping[str, Any]) -> str:
    known = Known(game, observation)
    wording = known.wording
    seats = f"You are player_0 of {known.options.players}, and the numbers go to your left."
    parts = {
        f"The rules of {game.title}:": [*wording.how_to_play, *wording.rules_in_force(), seats],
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


def _story(known: Known, history: Any) -> list[str]:
    """The history as sentences. The cards dealt are left out, since the hand shows them."""
    kinds, cards, lines = known.game.events, known.game.card_names(known.options), []
    try:
        told = [events.from_row(row, kinds, cards) for row in history if row[0]]
    except (IndexError, TypeError, ValueError):
        raise InputError("the history is not one of this game's") from None
    for event in told:
        if event.kind != "deal":
            sentence = kinds.sentence(event._replace(card=event.card and the(event.card)))
            lines.append(known.wording.retold(sentence))
    return lines


def parse_move(game: Game, reply: str, observation: Mapping[str, Any]) -> int:
    known = Known(game, observation)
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
