"""The routes that lead to a game: what can be played, what is unfinished, and new games."""

import io
from contextlib import suppress

import segno
from anyio.to_thread import run_sync
from starlette.exceptions import HTTPException
from starlette.responses import Response

from cardnight.envs.compiled.disk_cache import waiting_for_compiler
from cardnight.envs.games import game_named
from cardnight.envs.language.vocabulary import CARD_WORDS
from cardnight.envs.records import MAX_RECORD_BYTES, GameRecord, read_record
from cardnight.errors import InputError
from cardnight.table.evening.draft import Draft
from cardnight.table.evening.plan import PACES
from cardnight.table.evening.start_screen import (
    first_draft,
    in_screen_words,
    keep_rules,
    start_screen,
)
from cardnight.table.evening.state import HOST, RuleSet
from cardnight.table.evening.store_file import StoreError
from cardnight.table.evening.view import games_for, in_progress
from cardnight.table.web.invitations import invitations
from cardnight.table.web.routes import Call, route
from cardnight.validation import one_of

WARM_UP = "warm-up"  # The name of the thread that compiles in the background, and delays nobody.


@route("GET", "ping", guests=True)
async def ping(call: Call) -> object:
    """Says whether any request is held up by the compiler, as happens on a first run."""
    for channel in call.room.channels:
        channel.hear_from(call.screen)
    return {"compiling": any(each.name != WARM_UP for each in waiting_for_compiler())}


@route("GET", "lobby", guests=True)
async def lobby(call: Call) -> object:
    """The first data that any page loads, with the games that are open to its screen."""
    games = await run_sync(games_for, call.screen, call.room.dealer.store, call.number("skip"))
    paces = {"paces": PACES, "pace": call.plan.pace}
    return {"host": call.screen == HOST, "cards": CARD_WORDS} | paces | games


@route("GET", "setup")
async def setup(call: Call) -> object:
    """What the start screen begins with, and where the command line leads instead."""
    plan, store, after = call.plan, call.room.dealer.store, call.request.query_params.get("after")
    return {
        "draft": await run_sync(first_draft, store, plan, after or ""),
        "straight_to": "replay" if plan.replay else "game" if plan.skip_start_screen else None,
        "in_progress": plan.skip_start_screen and await run_sync(in_progress, store, plan),
    }


@route("POST", "form")
async def form(call: Call) -> object:
    return await run_sync(start_screen, call.room.dealer, await call.sent(Draft), bool(call.keys))


@route("POST", "rule-sets")
async def name_rules(call: Call) -> None:
    await run_sync(keep_rules, call.room.dealer.store, await call.sent(Draft))


@route("POST", "rule-sets/{id}/forget")
async def forget_rules(call: Call) -> None:
    store = call.room.dealer.store
    if rule_set := await run_sync(store.get, RuleSet, call.request.path_params["id"]):
        await run_sync(store.delete, rule_set)


def _links(call: Call) -> list[str]:
    return (
        invitations(call.address, call.request.scope["server"][1], call.keys) if call.keys else []
    )


@route("GET", "network")
async def network(call: Call) -> object:
    return {"links": _links(call), "lan": bool(call.keys)}


@route("GET", "invitation/{number:int}")
async def invitation(call: Call) -> Response:
    """One of the `links`, as a QR code."""
    links, number, picture = _links(call), call.number("number"), io.BytesIO()
    if number >= len(links):
        raise HTTPException(404, "There is no such invitation.")
    segno.make_qr(links[number]).save(picture, kind="svg", light="white", omitsize=True)
    return Response(picture.getvalue(), media_type="image/svg+xml")


@route("POST", "games")
async def new_game(call: Call) -> object:
    draft, dealer = await call.sent(Draft), call.room.dealer
    if any(wish.elsewhere for wish in draft.seats) and not call.keys:
        raise InputError("to seat someone on another device, start the table with --lan")
    draft.pace = one_of("pace", draft.pace, list(PACES)) if draft.pace else call.plan.pace
    try:
        if draft.rules_name is not None:
            with suppress(StoreError):  # The game says that it is not stored, and goes on.
                await run_sync(keep_rules, dealer.store, draft)
        return call.room.begin(await run_sync(dealer.deal, draft))
    except InputError as error:
        raise InputError(in_screen_words(game_named(draft.game), error)) from None


@route("POST", "replays")
async def new_replay(call: Call) -> object:
    record = await run_sync(read_record, await call.body(MAX_RECORD_BYTES))
    return await run_sync(_replay, call, record)


@route("POST", "replays/given")
async def given_replay(call: Call) -> object:
    if call.plan.replay is None:
        raise HTTPException(404, "The table was not started with --replay.")
    return await run_sync(_replay, call, call.plan.replay, call.plan.coach)


def _replay(call: Call, record: GameRecord, *coach: str) -> object:
    dealer = call.room.dealer
    opened = dealer.add(dealer.organiser.replay(record, *coach), call.plan.pace)
    return call.room.open(opened).table(HOST)
