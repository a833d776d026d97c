"""What a screen is shown of a game, and of the games that are open to it."""

from collections.abc import Collection

from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.organiser import level_of
from cardnight.table.evening.plan import DEFAULT_PACE, Plan
from cardnight.table.evening.state import HOST, Evening, StoredGame
from cardnight.table.evening.store import Store
from cardnight.table.presenters.presenter import Shown

LISTED_GAMES = 20
_LISTED_EVENINGS = 50


def table_for(opened: OpenGame, screen: str, present: Collection[str], seat: int | None) -> Shown:
    """`present` are the screens that show the game. `seat` shows that seat's view, uncurtained."""
    game, is_host, unsaved = opened.game, screen == HOST, opened.unsaved
    return {
        "id": opened.id,
        "evening": opened.evening.id,
        "now_at": opened.now_at,
        "title": game.rules.game.title,
        "seats": [_seat(opened, number, present) for number in range(len(game.seats))],
        "wins": opened.evening.tally,
        "replay": game.is_replay,
        "finished": game.finished,
        "finished_rounds": game.finished_rounds,
        "coach": game.coach.name,
        "host": is_host,
        "here": opened.seats_of(screen),
        "curtain": opened.behind_curtain(screen) if seat is None else None,
        "pace": opened.stored.pace or DEFAULT_PACE,
        "can_save": is_host and opened.can_save,
        "fault": opened.fault,
        "unsaved": unsaved and (unsaved if is_host else "This game is not stored."),
        "catchers": opened.who_may_have_caught if is_host else [],
        "view": game.view(opened.shown_to(screen) if seat is None else seat),
    }


def _seat(opened: OpenGame, number: int, present: Collection[str]) -> Shown:
    game, player = opened.game, opened.player_in(number)
    agent, screen = game.agent_in(number), player.screen
    # With no guests, nobody is there to wonder where the host is.
    away = bool(player.is_person and not opened.is_all_here and screen and screen not in present)
    return {
        "name": game.seats[number].name,
        "face": player.face,
        "agent": None if player.is_person else agent,
        "stand_in": agent if player.is_person else None,
        "level": level_of(agent, game.rules),
        "next_agent": opened.next_agent(number),
        "device": None if screen == HOST else "away" if away else "there" if screen else "free",
        "away": away,
    }


def games_for(screen: str, store: Store, skip: int = 0) -> Shown:
    """The host's unfinished `games`, or those of a guest's evenings and those with a free seat.

    A guest is `expected` at the first of theirs, even if it is finished.
    """
    if screen == HOST:
        games = store.newest(StoredGame, "unfinished", LISTED_GAMES + 1, skip)
        found = [
            (game, store.get(Evening, game.evening) or Evening()) for game in games[:LISTED_GAMES]
        ]
        older = skip + LISTED_GAMES if len(games) > LISTED_GAMES else None
        entries = [_entry(game, evening, screen) for game, evening in found]
        return {"games": entries, "older": older, "notice": store.notice}
    entries = [
        _entry(game, evening, screen)
        for evening in store.newest(Evening, "guests", _LISTED_EVENINGS)
        if evening.includes(screen)
        or any(evening.players[id].screen is None for id in evening.seats)
        if (game := store.get(StoredGame, evening.at))
    ]
    return {
        "games": [each for each in entries if not each["finished"]],
        "expected": next(iter(entries), None),
    }


def _entry(game: StoredGame, evening: Evening, screen: str) -> Shown:
    record, players = game.read(), [evening.players.get(id) for id in game.seats]
    screens = {seat: player.screen if (player := players[seat]) else HOST for seat in record.people}
    seats = [
        {
            "name": seat.name,
            "face": player and player.face,
            "agent": seat.agent,
            "level": level_of(seat.agent, record.rules),
        }
        for seat, player in zip(record.seats_now, players, strict=True)
    ]
    return {
        "title": record.rules.game.title,
        "seats": seats,
        "finished": game.status == "finished",
        "seated": evening.includes(screen),
        "here": [seat for seat in screens if screens[seat] == screen],
        "free": [seat for seat in screens if screens[seat] is None],
        "can_save": [*screens.values()] in ([], [HOST]),
        **{name: getattr(game, name) for name in ("id", "version", "round", "moved", "standing")},
    }


def in_progress(store: Store, plan: Plan) -> str | None:
    """The id of an unfinished game to offer, in place of dealing the one in the command line.

    It has the same people. Several people may have gone on to other rules and opponents since.
    """
    for game in store.newest(StoredGame, "unfinished", LISTED_GAMES):
        record = game.read()
        names = tuple(record.seats[seat].name for seat in record.people)
        lineup = tuple(seat.agent for seat in record.seats_now)
        if names == plan.people and (
            (record.rules, lineup) == (plan.rules, plan.lineup) or names[1:]
        ):
            return game.id
    return None
