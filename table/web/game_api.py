"""The routes of one game. A move that the rules refuse is an ordinary reply, with `refused`."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any

from anyio.to_thread import run_sync
from sse_starlette import EventSourceResponse
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from cardnight.errors import IllegalMoveError, InputError
from cardnight.table.coach.review import Review
from cardnight.table.game.table_game import TableGame, Waiting
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown
from cardnight.table.sitting.organiser import Organiser
from cardnight.table.sitting.plan import PACES
from cardnight.table.sitting.sitting import HOST
from cardnight.table.web.guards import fields_of
from cardnight.table.web.invitations import require_host
from cardnight.table.web.open_game import OpenGame, thinkers
from cardnight.table.web.room import GONE, Room
from cardnight.validation import one_of, whole_number

MAX_SCREENS = 50
_SEND_SECONDS = 30  # A screen that reads nothing for this long is dropped, and must reconnect.


class GameApi:
    def __init__(self, organiser: Organiser, room: Room) -> None:
        self._organiser, self._room = organiser, room

    @asynccontextmanager
    async def _game(self, request: Request, joining: bool = False) -> AsyncIterator[OpenGame]:
        """Yield the request's game, locked. A guest with no seat in it gets a 404."""
        room, game_id, visitor = self._room, request.path_params["id"], request.state.visitor
        opened = room.at_hand(game_id) or await run_sync(room.find, game_id)
        async with opened.lock:
            if opened.closed or not (joining or visitor == HOST or opened.seats_of(visitor)):
                raise HTTPException(404, GONE)
            yield opened

    # For everyone at the table

    async def show(self, request: Request) -> Response:
        async with self._game(request) as opened:
            return JSONResponse(opened.table(request.state.visitor))

    async def events(self, request: Request) -> Response:
        async with self._game(request) as opened:
            if len(opened.listeners) >= MAX_SCREENS:
                raise HTTPException(429, f"{MAX_SCREENS} screens show this game, the limit.")
            since, paused = request.query_params.get("since", ""), "paused" in request.query_params
            version = int(since[:9]) if since.isdecimal() else opened.game.version

        async def messages() -> AsyncIterator[str]:
            async with aclosing(opened.listen(request.state.visitor, version, paused)) as tables:
                async for table in tables:
                    yield json.dumps(table, separators=(",", ":"))

        return EventSourceResponse(messages(), send_timeout=_SEND_SECONDS)

    async def move(self, request: Request) -> Response:
        fields, visitor = await fields_of(request), request.state.visitor
        version, move = whole_number("version", fields.get("version"), low=0), fields.get("move")
        async with self._game(request) as opened:
            # A shout is a race, so accept it even if the game changed while it was on its way.
            if version != opened.game.version and not opened.game.shouting.is_shout(move):
                news: Shown = {"refused": "The game has moved on.", "stale": True}
            else:
                try:
                    news = {"events": await _make_move(opened, visitor, move)}
                except IllegalMoveError as refusal:
                    news = {"refused": str(refusal)}
            return JSONResponse(opened.table(visitor, **news))

    async def rule_book(self, request: Request) -> Response:
        async with self._game(request) as opened:
            return JSONResponse(opened.game.presenter.rule_book())

    async def hint(self, request: Request) -> Response:
        async with self._game(request) as opened:
            try:
                hint = await run_sync(opened.game.hint, opened.shown_to(request.state.visitor))
            except IllegalMoveError as refusal:
                hint = {"text": str(refusal), "moves": []}
            return JSONResponse(hint | {"version": opened.game.version})

    async def _review(self, request: Request) -> Review:
        async with self._game(request) as opened:
            here = opened.seats_of(request.state.visitor)
            seat = here[0] if len(here) == 1 else NOBODY
            return opened.game.review(request.path_params["round"], seat)

    async def review(self, request: Request) -> Response:
        review = await self._review(request)
        frame = await run_sync(review.frame, request.path_params["step"])
        # The page passes `so_far`, and fetches further marks later. Other clients wait for all.
        if "so_far" not in request.query_params:
            await run_sync(lambda: review.marks, limiter=thinkers())
        return JSONResponse(frame | {"steps": review.steps} | await run_sync(_findings, review))

    async def more_marks(self, request: Request) -> Response:
        review = await self._review(request)
        await run_sync(review.judge_more, limiter=thinkers())
        return JSONResponse(await run_sync(_findings, review))

    async def join(self, request: Request) -> Response:
        visitor, seat = request.state.visitor, request.path_params["seat"]
        async with self._game(request, joining=True) as opened:
            await opened.change(lambda: opened.join(seat, visitor))
            return JSONResponse(opened.table(visitor))

    # For the host

    async def _arrange(self, request: Request, work: Callable[[OpenGame], object]) -> Response:
        require_host(request)
        async with self._game(request) as opened:
            if opened.game.waiting is Waiting.NOTHING:
                raise HTTPException(409, "The game is over.")
            await opened.change(lambda: work(opened))
            return JSONResponse(opened.table(HOST))

    async def free(self, request: Request) -> Response:
        seat = request.path_params["seat"]
        return await self._arrange(request, lambda opened: opened.free(seat))

    async def hand_over(self, request: Request) -> Response:
        key, seat = (await fields_of(request)).get("agent"), request.path_params["seat"]

        def work(opened: OpenGame) -> None:
            whole_number("seat", seat, 0, len(opened.game.seats) - 1)
            self._organiser.hand_over(opened.game, seat, key)
            opened.fault = None

        return await self._arrange(request, work)

    async def pace(self, request: Request) -> Response:
        require_host(request)
        pace = one_of("pace", (await fields_of(request)).get("pace"), list(PACES))
        async with self._game(request) as opened:
            await opened.change(lambda: setattr(opened, "pace", pace))
            return JSONResponse(opened.table(HOST))

    async def again(self, request: Request) -> Response:
        """Start a new game with the same players. The guests' screens follow through `rematch`."""
        require_host(request)
        async with self._game(request) as old:
            if old.game.waiting is not Waiting.NOTHING:
                raise HTTPException(409, "Finish this game first.")
            if old.rematch and (dealt := self._room.at_hand(old.rematch)):
                async with dealt.lock:
                    return JSONResponse(dealt.table(HOST))
            game = await run_sync(self._organiser.again, old.game.record())
            seating = {"pace": old.pace, "devices": dict(old.devices)}
            opened = await run_sync(lambda: self._room.add(game, old.setup, **seating))
            old.rematch = opened.id
            old.notify()
            return JSONResponse(opened.opening_table())

    async def resume(self, request: Request) -> Response:
        """Play on from where a replay's record stops."""
        require_host(request)
        async with self._game(request) as old:
            if not old.game.is_replay:
                raise HTTPException(409, "Only a saved game can be played on.")
            game = await run_sync(self._organiser.resume, old.game.record())
            opened = await run_sync(lambda: self._room.add(game, pace=old.pace))
            return JSONResponse(opened.table(HOST))

    async def record(self, request: Request) -> Response:
        require_host(request)  # With `--seed`, one game's seed reveals the next game's cards.
        async with self._game(request) as opened:
            if opened.game.waiting is not Waiting.NOTHING:
                raise HTTPException(409, "A record tells every card. Finish or leave the game.")
            return _record(opened.game)

    async def leave(self, request: Request) -> Response:
        """End the game. Return its record, unless resuming that would reveal others' cards."""
        require_host(request)
        try:
            async with self._game(request) as opened:
                await run_sync(self._room.end, opened.id)
                opened.notify()
        except InputError:  # It is stored, but cannot be opened.
            await run_sync(self._room.end, request.path_params["id"])
            return JSONResponse({})
        harmless = opened.is_private or opened.game.waiting is Waiting.NOTHING
        return _record(opened.game) if harmless else JSONResponse({})


async def _make_move(opened: OpenGame, visitor: str, move: Any) -> list[Shown]:
    game, version = opened.game, opened.game.version
    if move == "go on":
        # With several devices, only the clock ends a pause for shouts, so that it is fair to all.
        if visitor != HOST or (opened.devices and not opened.fault):
            raise IllegalMoveError("The table goes on by itself.")
        await opened.go_on()
    elif move == "next round":
        await opened.change(game.next_round)
    elif move == "begin turn":
        if opened.behind_curtain(visitor) is None:
            raise IllegalMoveError("It is nobody's turn at this screen.")
        await opened.change(opened.begin_turn)
    else:
        seat = opened.mover(visitor, move)
        events = await opened.change(lambda: game.play(move, seat=seat))
        if game.version == version:
            return events
    return game.events_since(version, opened.shown_to(visitor))


def _findings(review: Review) -> Shown:
    judged = not review.unjudged
    return {"marks": list(review.marks_so_far), "summary": review.summary(), "judged": judged}


def _record(game: TableGame) -> Response:
    return Response(game.record().to_json(), media_type="application/json")
