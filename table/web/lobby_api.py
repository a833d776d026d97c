"""The routes that lead to a game: what can be played, what is unfinished, and new games."""

import io
from contextlib import suppress

import segno
from anyio.to_thread import run_sync
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from cardnight.envs.compiled.disk_cache import waiting_for_compiler
from cardnight.envs.games import game_named
from cardnight.envs.language.vocabulary import CARD_WORDS
from cardnight.envs.records import MAX_RECORD_BYTES, GameRecord, read_record
from cardnight.errors import InputError
from cardnight.table.evening.draft import Draft
from cardnight.table.evening.plan import PACES, Plan
from cardnight.table.evening.start_screen import (
    first_draft,
    in_screen_words,
    keep_rules,
    start_screen,
)
from cardnight.table.evening.state import HOST, RuleSet
from cardnight.table.evening.store_file import StoreError
from cardnight.table.evening.view import games_for, in_progress
from cardnight.table.web.guards import body_as, limited_body, reply
from cardnight.table.web.invitations import Keys, invitations, require_host
from cardnight.table.web.room import Room
from cardnight.validation import one_of

WARM_UP = "warm-up"  # The name of the thread that compiles in the background, and delays nobody.


class LobbyApi:
    def __init__(self, room: Room, plan: Plan, address: str, keys: Keys | None) -> None:
        self._room, self._plan, self._address, self._keys = room, plan, address, keys
        self._dealer, self._store = room.dealer, room.dealer.store

    async def ping(self, request: Request) -> Response:
        """Says whether any request is held up by the compiler, as happens on a first run."""
        for channel in self._room.channels:
            channel.hear_from(request.state.screen)
        return reply({"compiling": any(each.name != WARM_UP for each in waiting_for_compiler())})

    def lobby(self, request: Request) -> Response:
        """The first data that any page loads, with the games that are open to its screen."""
        screen, skip = request.state.screen, request.query_params.get("skip", "")
        games = games_for(screen, self._store, int(skip[:9]) if skip.isdecimal() else 0)
        return reply(
            {"host": screen == HOST, "cards": CARD_WORDS, "paces": PACES, "pace": self._plan.pace}
            | games
        )

    def setup(self, request: Request) -> Response:
        """What the start screen begins with, and where the command line leads instead."""
        require_host(request)
        plan, store = self._plan, self._store
        straight_to = "replay" if plan.replay else "game" if plan.skip_start_screen else None
        begun = in_progress(store, plan) if plan.skip_start_screen else None
        draft = first_draft(store, plan, request.query_params.get("evening", ""))
        return reply({"draft": draft, "straight_to": straight_to, "in_progress": begun})

    async def form(self, request: Request) -> Response:
        require_host(request)
        draft = await body_as(Draft, request)
        return reply(await run_sync(start_screen, self._dealer, draft, self._keys is not None))

    async def keep_rules(self, request: Request) -> Response:
        require_host(request)
        await run_sync(keep_rules, self._store, await body_as(Draft, request))
        return reply({})

    def forget_rules(self, request: Request) -> Response:
        require_host(request)
        if rule_set := self._store.get(RuleSet, request.path_params["id"]):
            self._store.delete(rule_set)
        return reply({})

    def _links(self, request: Request) -> list[str]:
        require_host(request)
        port = request.scope["server"][1]
        return invitations(self._address, port, self._keys) if self._keys else []

    def network(self, request: Request) -> Response:
        return reply({"links": self._links(request), "lan": self._keys is not None})

    def invitation(self, request: Request) -> Response:
        """One of the `links`, as a QR code."""
        links, number, picture = self._links(request), request.path_params["number"], io.BytesIO()
        if number >= len(links):
            raise HTTPException(404, "There is no such invitation.")
        segno.make_qr(links[number]).save(picture, kind="svg", light="white", omitsize=True)
        return Response(picture.getvalue(), media_type="image/svg+xml")

    async def new_game(self, request: Request) -> Response:
        require_host(request)
        draft = await body_as(Draft, request)
        if any(wish.elsewhere for wish in draft.seats) and not self._keys:
            raise InputError("to seat someone on another device, start the table with --lan")
        draft.pace = one_of("pace", draft.pace, list(PACES)) if draft.pace else self._plan.pace
        try:
            if draft.rules_name is not None:
                with suppress(StoreError):  # The game says that it is not stored, and goes on.
                    await run_sync(keep_rules, self._store, draft)
            return reply(self._room.begin(await run_sync(self._dealer.deal, draft)))
        except InputError as error:
            raise InputError(in_screen_words(game_named(draft.game), error)) from None

    async def new_replay(self, request: Request) -> Response:
        require_host(request)
        record = await run_sync(read_record, await limited_body(request, MAX_RECORD_BYTES))
        return await run_sync(self._replay, record)

    def given_replay(self, request: Request) -> Response:
        require_host(request)
        if self._plan.replay is None:
            raise HTTPException(404, "The table was not started with --replay.")
        return self._replay(self._plan.replay, self._plan.coach)

    def _replay(self, record: GameRecord, *coach: str) -> Response:
        opened = self._dealer.add(self._dealer.organiser.replay(record, *coach), self._plan.pace)
        return reply(self._room.open(opened).table(HOST))
