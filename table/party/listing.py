"""What a visitor is told of the stored games and parties, outside any game."""

from collections.abc import Mapping

from cardnight.envs.games import GAMES
from cardnight.table.party.organiser import Organiser
from cardnight.table.party.party import HOST, About, is_tonight, where_parties_are
from cardnight.table.party.plan import Plan
from cardnight.table.party.store import unfinished_among
from cardnight.table.presenters.presenter import Shown

Games = Mapping[str, About]


def games_for(visitor: str, games: Games) -> Shown:
    """The unfinished `games` that are open to a visitor, and where a guest is `expected`.

    That is the game that their party is at, or else the newest with a seat to take.
    """
    at = where_parties_are(games).values()
    entries = {
        game_id: _entry(game_id, about, visitor)
        for game_id, about in sorted(games.items(), key=lambda each: -each[1]["moved"])
        if not about["ended"] and (visitor == HOST or game_id in at)
    }
    open_to = [each for each in entries.values() if each["seated"] or each["free"]]
    return {
        "games": [each for each in open_to if not games[each["id"]]["finished"]],
        "expected": None if visitor == HOST else next(iter(open_to), None),
    }


def _entry(game_id: str, about: About, visitor: str) -> Shown:
    people, standing = about["people"], about["standing"] or [{}] * len(about["seats"])
    levels = about["levels"] or [None] * len(standing)
    return {
        "id": game_id,
        "seated": visitor in (HOST, *(person["screen"] for person in people.values())),
        "here": [seat for seat, screen in about["devices"] if screen == visitor],
        "free": [seat for seat, screen in about["devices"] if screen is None],
        "seats": [
            seat | {"face": people.get(seat["name"], {}).get("face"), "level": level} | so_far
            for seat, so_far, level in zip(about["seats"], standing, levels, strict=True)
        ],
        **{key: about[key] for key in ("title", "round", "moved", "can_save")},
    }


def party_for(games: Games, key: str | None, plan: Plan, organiser: Organiser) -> Shown | None:
    """The party that the host's start screen carries on: the one with this `key`, or the latest.

    Without a `key`, a party that has no guests is left in peace while its game is unfinished,
    since another window may have that game. Its `id` is then `None`, and only its choices are used.
    """
    parties = {each: games[at] | {"id": at} for each, at in where_parties_are(games).items()}
    # Guests' parties are for --lan, which in turn prefers them to any other.
    known = [each for each in parties.values() if plan.lan or not _has_guests(each)]
    known = [each for each in known if each["people"] and not each["replay"]]
    latest = max(known, key=lambda each: (_has_guests(each), each["moved"]), default=None)
    if (about := parties.get(key or "", latest)) is None:
        return None
    is_asked_for = about["party"] == key
    goes_on = is_asked_for or about["finished"] or _has_guests(about)
    return {
        "id": about["party"] if goes_on else None,
        "game": about["id"],
        "wins": about["tally"] if goes_on and is_tonight(about) else {},
        "chosen": _choices(about, organiser) if is_asked_for or not plan.has_flags else None,
    }


def _has_guests(about: About) -> bool:
    return any(person["screen"] != HOST for person in about["people"].values())


def _choices(about: About, organiser: Organiser) -> Shown | None:
    """The start screen's choices that deal this game again."""
    # A row of version 1 has its rules in "setup".
    if not (rules := about["rules"] or about["setup"]) or rules.get("game") not in GAMES:
        return None
    game, people, seats = GAMES[rules["game"]], about["people"], about["seats"]
    labels = [about["next_agents"].get(seat["name"], seat["agent"]) for seat in seats]
    return {
        "game": game.name,
        "options": rules.get("options", {}),
        "lineup": [label and organiser.key_of(game, label) for label in labels],
        "people": [
            {
                "name": name,
                "elsewhere": people[name]["screen"] != HOST,
                "face": people[name]["face"],
            }
            for name in (seat["name"] for seat in seats if seat["agent"] is None)
        ],
    }


def in_progress(games: Games, plan: Plan, organiser: Organiser) -> str | None:
    """The id of an unfinished game to offer, in place of dealing the one in the command line.

    It has the same people. Several people may have gone on to other rules and opponents since.
    """
    rules, names = plan.rules, [*plan.people]
    agents = [key and organiser.listed(rules.game, key).name for key in plan.lineup]
    asked = {"game": rules.game.name, "options": rules.options.as_dict()}, agents
    for game_id, about in unfinished_among({**games}).items():
        seats = about["seats"]
        people = [seat["name"] for seat in seats if seat["agent"] is None]
        is_alike = (about["rules"], [seat["agent"] for seat in seats]) == asked
        if people == names and (is_alike or len(names) > 1):
            return game_id
    return None
