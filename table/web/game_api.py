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
from cardnight.table.party.organiser import Organiser
from cardnight.table.party.party import HOST, About, Party
from cardnight.table.party.plan import PACES
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown
from cardnight.table.web.guards import fields_of
from cardnight.table.web.invitations import require_host
from cardnight.table.web.open_game import OpenGame, thinkers
from cardnight.table.web.room import GONE, Room
from cardnight.validation import one_of, whole_number

MAX_SCREENS = 50
_NO_SEAT = "This device has no seat in that game now. You can take any seat that is free."
_SEND_SECONDS = 30  # A screen that reads nothing for this long is dropped, and must reconnect.


class GameApi:
    def __init__(self, organiser: Organiser, room: Room) -> None:
        self._organiser, self._room = organiser, room

    @asynccontextmanager
    async def _game(self, request: Request, joining: bool = False) -> AsyncIterator[OpenGame]:
        """Yield the request's game, locked. A guest who is not of its party gets a 404."""
        room, game_id, visitor = self._room, request.path_params["id"], request.state.visitor
        opened = room.at_hand(game_id) or await run_sync(room.find, game_id)
        async with opened.lock:
            if opened.closed:
                raise HTTPException(404, GONE)
            if not (joining or opened.includes(visitor)):
                raise HTTPException(404, _NO_SEAT)
            yield opened

    # For everyone at the table

    async def show(self, request: Request) -> Response:
        async with self._game(request) as opened:
            return JSONResponse(opened.table(request.state.visitor))

    async def glance(self, request: Request) -> Response:
        """As `show`, for a hidden tab: the agents play on, so that its turn can come."""
        async with self._game(request) as opened:
            await opened.nudge()
            return JSONResponse(opened.table(request.state.visitor))

    async def events(self, request: Request) -> Response:
        async with self._game(request) as opened:
            if len(opened.listeners) >= MAX_SCREENS:
                raise HTTPException(429, f"{MAX_SCREENS} screens show this game, the limit.")
            since = request.query_params.get("since", "")
            version = int(since[:9]) if since.isdecimal() else opened.game.version

        async def messages() -> AsyncIterator[str]:
            flags = (name in request.query_params for name in ("paused", "pings", "holds"))
            async with aclosing(opened.listen(request.state.visitor, version, *flags)) as tables:
                async for table in tables:
                    yield json.dumps(table, separators=(",", ":"))

        return EventSourceResponse(messages(), send_timeout=_SEND_SECONDS)

    async def move(self, request: Request) -> Response:
        fields, visitor = await fields_of(request), request.state.visitor
        version, move = whole_number("version", fields.get("version"), low=0), fields.get("move")
        async with self._game(request) as opened:
            # A shout is a race, so accept it even if the game changed while it was on its way.
            is_shout = opened.game.shouting.is_shout(move)
            is_urgent = is_shout or move in ("hide cards", "skip to the end")
            is_left = opened.now_at and not opened.game.finished
            if is_left or (version != opened.game.version and not is_urgent):
                news: Shown = {"refused": "The game has moved on.", "stale": True}
            else:
                try:
                    news = {"since": opened.game.version}
                    news["events"] = await _make_move(opened, visitor, move, fields.get("seat"))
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
        return JSONResponse(frame | {"steps": review.steps} | await run_sync(_findings, review))

    async def more_marks(self, request: Request) -> Response:
        review = await self._review(request)
        await run_sync(review.judge_more, limiter=thinkers())
        return JSONResponse(await run_sync(_findings, review))

    async def _arrange(
        self, request: Request, work: Callable[[OpenGame], object], joining: bool = False
    ) -> Response:
        async with self._game(request, joining) as opened:
            if opened.now_at or opened.game.is_replay:
                raise HTTPException(409, "Nobody is playing that game now.")
            await opened.change(lambda: work(opened))
            visitor = request.state.visitor
            return JSONResponse(opened.table(visitor) if opened.includes(visitor) else {})

    async def join(self, request: Request) -> Response:
        visitor, seat = request.state.visitor, request.path_params["seat"]
        return await self._arrange(request, lambda opened: opened.join(seat, visitor), joining=True)

    async def free(self, request: Request) -> Response:
        """The host may free any person's seat, and a guest their own."""
        seat = request.path_params["seat"]

        def work(opened: OpenGame) -> None:
            if seat not in opened.seats_of(request.state.visitor):
                require_host(request)
            opened.free(seat)

        return await self._arrange(request, work)

    # For the host

    async def bring_to_host(self, request: Request) -> Response:
        require_host(request)
        seat = request.path_params["seat"]
        return await self._arrange(request, lambda opened: opened.bring_to_host(seat))

    async def hand_over(self, request: Request) -> Response:
        require_host(request)
        key, seat = (await fields_of(request)).get("agent"), request.path_params["seat"]

        def work(opened: OpenGame) -> None:
            whole_number("seat", seat, 0, len(opened.game.seats) - 1)
            opened.hand_over(seat, key, self._organiser)
            opened.fault = None

        return await self._arrange(request, work)

    async def pace(self, request: Request) -> Response:
        require_host(request)
        pace = one_of("pace", (await fields_of(request)).get("pace"), list(PACES))
        async with self._game(request) as opened:
            await opened.change(lambda: setattr(opened, "pace", pace))
            return JSONResponse(opened.table(HOST))

    async def again(self, request: Request) -> Response:
        """Deal the party the same game again, unless it has moved on already."""
        require_host(request)
        async with self._game(request) as old:
            if old.game.waiting is not Waiting.NOTHING:
                raise HTTPException(409, "Finish this game first.")

        def arrive(at: str, about: About) -> Party:
            if at != old.id and not about["ended"]:
                return self._room.find(at)
            return old.again(self._organiser).come_from(about, self._organiser)

        return JSONResponse((await self._room.move_party(old.key, arrive)).opening_table())

    async def play_on(self, request: Request) -> Response:
        """Bring the party back to a game that it left unfinished."""
        require_host(request)
        async with self._game(request) as opened:
            if opened.game.waiting is Waiting.NOTHING:
                raise HTTPException(409, "The game is over.")
        await self._room.move_party(
            opened.key,
            lambda at, about: (
                opened if at == opened.id else opened.come_from(about, self._organiser)
            ),
        )
        return await self.show(request)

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
            is_asked_for = "unfinished" in request.query_params and opened.can_save
            if opened.game.waiting is not Waiting.NOTHING and not is_asked_for:
                raise HTTPException(409, "A record tells every card. Finish or leave the game.")
            return _record(opened.game)

    async def leave(self, request: Request) -> Response:
        """End the game. Return its record, unless resuming that would reveal others' cards."""
        require_host(request)
        game_id = request.path_params["id"]
        try:
            await run_sync(self._room.find, game_id)
        except InputError:  # It is stored, but cannot be opened.
            await run_sync(self._room.end, game_id)
            return JSONResponse({})
        async with self._game(request) as opened:
            await run_sync(self._room.end, game_id)
            opened.notify()
        return _record(opened.game) if opened.can_save else JSONResponse({})


async def _make_move(opened: OpenGame, visitor: str, move: Any, seat: Any) -> list[Shown]:
    game, version = opened.game, opened.game.version
    if move == "go on":
        # With several devices, only the clock ends a pause for shouts, so that it is fair to all.
        if visitor != HOST or (opened.elsewhere and not opened.fault):
            raise IllegalMoveError("The table goes on by itself.")
        await opened.go_on()
    elif move == "next round":
        await opened.change(game.next_round)
    elif move == "skip to the end":
        await opened.change(game.skip_to_end, thinkers())
    elif move == "begin turn":
        if opened.behind_curtain(visitor) is None:
            raise IllegalMoveError("It is nobody's turn at this screen.")
        await opened.change(opened.begin_turn)
    elif move == "hide cards":
        if visitor != HOST:
            raise IllegalMoveError("Only the host's screen has a curtain.")
        await opened.change(opened.hide_cards)
    elif (move, seat) == ("catch", None) and await opened.change(
        lambda: opened.claim_catch(visitor)
    ):
        return []
    else:
        catcher = None if seat is None else whole_number("seat", seat, low=0)
        events = await opened.change(lambda: opened.play(visitor, move, catcher))
        if game.version == version:
            return events
    return game.events_since(version, opened.shown_to(visitor))


def _findings(review: Review) -> Shown:
    judged = not review.unjudged
    return {"marks": list(review.marks_so_far), "summary": review.summary(), "judged": judged}


def _record(game: TableGame) -> Response:
    return Response(game.record().to_json(), media_type="application/json")
