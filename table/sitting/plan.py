"""What the command line asked for, and the start screen that is made from it."""

from dataclasses import dataclass
from typing import Any

from cardnight.envs.engine.game import Game
from cardnight.envs.engine.options import Spec
from cardnight.envs.games import GAMES, Rules
from cardnight.envs.records import MAX_NAME_LENGTH, MAX_RECORD_BYTES, GameRecord
from cardnight.table.presenters import PRESENTERS
from cardnight.table.presenters.presenter import Shown
from cardnight.table.sitting.organiser import (
    DEFAULT_AGENT,
    DEFAULT_NAME,
    LEVELS,
    ListedAgent,
    Organiser,
)

# Seconds for an opponent's move.
PACES = {"slow": 2.0, "normal": 1.1, "fast": 0.5, "instant": 0.0}


@dataclass(frozen=True)
class Plan:
    rules: Rules
    lineup: tuple[str | None, ...]  # A listed agent's key for each seat, or `None` for a person.
    name: str = DEFAULT_NAME
    pace: str | None = None
    skip_start_screen: bool = False
    replay: GameRecord | None = None
    coach: str = DEFAULT_AGENT  # The agent that comments on the replay.
    people: tuple[str, ...] = ()  # Their names, if there are several.
    lan: bool = False  # If set, all the people but the first play on other devices.


def start_screen(organiser: Organiser, plan: Plan) -> Shown:
    straight_to = "replay" if plan.replay else "game" if plan.skip_start_screen else None
    names = plan.people or [plan.name] * plan.lineup.count(None)
    people = [{"name": name, "elsewhere": plan.lan and n > 0} for n, name in enumerate(names)]
    return {
        "games": [_game_form(game, organiser) for game in GAMES.values()],
        "chosen": {
            "game": plan.rules.game.name,
            "options": plan.rules.options.as_dict(),
            "lineup": plan.lineup,
            "name": plan.name,
            "people": people,
        },
        "straight_to": straight_to,
        "default_agent": DEFAULT_AGENT,
        "paces": PACES,
        "pace": plan.pace,
        "limits": {"name": MAX_NAME_LENGTH, "record": MAX_RECORD_BYTES},
    }


def _game_form(game: Game, organiser: Organiser) -> Shown:
    presenter, specs = PRESENTERS[game], game.options.specs()
    return {
        "name": game.name,
        "title": game.title,
        "how_to_play": game.wording.how_to_play,
        "defaults": game.options().as_dict(),
        "players": {"low": specs["players"].low, "high": specs["players"].high},
        "options": [_field(game, name, specs[name]) for name in presenter.titles if name in specs],
        "agents": [_agent_choice(listed) for listed in organiser.agents(game).values()],
    }


def _field(game: Game, name: str, spec: Spec) -> Shown:
    presenter = PRESENTERS[game]
    limits: dict[str, Any] = {"low": spec.low, "high": spec.high} if spec.kind is int else {}
    return {
        "name": name,
        "title": presenter.titles[name],
        "help": f"{spec.help[0].upper()}{spec.help[1:]}.",
        "kind": spec.kind.__name__,
        "needs": spec.needs._asdict() if spec.needs else None,
        "choices": [
            {
                "name": choice,
                "title": presenter.titles[choice],
                "help": presenter.explanations.get(choice),
            }
            for choice in spec.choices
        ],
        **limits,
    }


def _agent_choice(listed: ListedAgent) -> Shown:
    level = None if listed.own else LEVELS.get(listed.name)
    return {
        "key": listed.key,
        "name": listed.name,
        "label": f"{level} ({listed.name})" if level else listed.name,
        "own": listed.own,
        "trained": str(listed.trained) if listed.trained else None,
    }
