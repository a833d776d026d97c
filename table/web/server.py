"""The browser's side of the table: static files, and a small JSON API over `TableGame`."""

import mimetypes
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from cardnight.envs.engine.options import whole_number
from cardnight.envs.engine.words import CARD_WORDS
from cardnight.errors import AgentError, IllegalMoveError, InputError
from cardnight.table.coach import Review
from cardnight.table.games.presenter import Shown
from cardnight.table.host import DEFAULT_NAME, Host
from cardnight.table.plan import Plan, start_screen
from cardnight.table.records import MAX_RECORD_BYTES, json_object, read_record, rules_in
from cardnight.table.turns import TableGame, Waiting
from cardnight.table.web.guards import LOOPBACK, OwnPagesOnly, limited_body
from cardnight.table.web.room import OpenGame, Room

MAX_BODY_BYTES = 16_000
_LONGEST_ERROR = 600
_STATIC = Path(__file__).parent / "static"


def new_app(host: Host, plan: Plan, address: str = LOOPBACK, room: Room | None = None) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain.
    mimetypes.add_type("text/css", ".css")
    api = _Api(host, plan, room or Room())
    routes = [
        Route("/", lambda _: FileResponse(_STATIC / "index.html")),
        Mount("/static", StaticFiles(directory=_STATIC)),
        Route("/api/ping", api.ping),
        Route("/api/setup", api.setup),
        Route("/api/games", api.new_game, methods=["POST"]),
        Route("/api/replays", api.new_replay, methods=["POST"]),
        Route("/api/replays/given", api.given_replay, methods=["POST"]),
        Route("/api/games/{id}", api.show),
        Route("/api/games/{id}/moves", api.move, methods=["POST"]),
        Route("/api/games/{id}/hint", api.hint),
        Route("/api/games/{id}/review/{round:int}/{step:int}", api.review),
        Route("/api/games/{id}/review/{round:int}/marks", api.more_marks),
        Route("/api/games/{id}/record", api.record),
        Route("/api/games/{id}/leave", api.leave, methods=["POST"]),
    ]
    faults = (HTTPException, InputError, AgentError, ClientDisconnect)
    return Starlette(
        routes=routes,
        middleware=[Middleware(OwnPagesOnly, host=address)],
        exception_handlers=dict.fromkeys(faults, _refuse),
    )


async def _refuse(_: Request, error: Exception) -> Response:
    status, text = 500 if isinstance(error, AgentError) else 400, str(error)
    if isinstance(error, HTTPException):
        status, text = error.status_code, error.detail
    text = text[:_LONGEST_ERROR].encode(errors="replace").decode()
    return JSONResponse({"error": text}, status)


async def _fields(request: Request) -> dict[str, Any]:
    body = await limited_body(request, MAX_BODY_BYTES)
    try:
        return json_object(body)
    except InputError as error:
        raise InputError(f"cannot read the request: {error}") from None


class _Api:
    """A game's work is done on a thread, under that game's lock, so that none holds up another.

    A move that the rules refuse is an ordinary reply, with the reason in `refused`.
    """

    def __init__(self, host: Host, plan: Plan, room: Room) -> None:
        self._host, self._plan, self._room = host, plan, room
        # Slow agents queue among themselves, and leave a core and the other threads free.
        self._thinkers = CapacityLimiter(2 if (os.cpu_count() or 1) > 2 else 1)

    async def ping(self, _: Request) -> Response:
        return JSONResponse({})

    async def setup(self, _: Request) -> Response:
        screen = await run_sync(start_screen, self._host, self._plan)
        return JSONResponse(screen | {"cards": CARD_WORDS})

    async def new_game(self, request: Request) -> Response:
        fields = await _fields(request)
        rules, lineup = rules_in(fields), fields.get("lineup")
        if not isinstance(lineup, list):
            raise InputError("lineup must be a list: an agent for each seat, or null for you")
        name = fields.get("name", DEFAULT_NAME) if None in lineup else DEFAULT_NAME
        game = await run_sync(self._host.new_game, rules, lineup, name)
        options = rules.options.as_dict()
        setup = {"game": rules.game.name, "options": options, "lineup": lineup, "name": name}
        return _table(self._room.add(game, setup), events=game.opening)

    async def new_replay(self, request: Request) -> Response:
        record = await run_sync(read_record, await limited_body(request, MAX_RECORD_BYTES))
        return _table(self._room.add(await run_sync(self._host.replay, record)))

    async def given_replay(self, _: Request) -> Response:
        if (plan := self._plan).replay is None:
            raise HTTPException(404, "The table was not started with --replay.")
        return _table(self._room.add(await run_sync(self._host.replay, plan.replay, plan.coach)))

    def _find(self, request: Request) -> OpenGame:
        return self._room.find(request.path_params["id"])

    async def show(self, request: Request) -> Response:
        opened = self._find(request)
        async with opened.lock:
            return _table(opened)

    async def move(self, request: Request) -> Response:
        opened, fields = self._find(request), await _fields(request)
        version, game = whole_number("version", fields.get("version"), low=0), opened.game
        async with opened.lock:
            if version != game.version:
                return _table(opened, refused="The game has moved on.", stale=True)
            limiter = self._thinkers if game.thinks_slowly else None
            try:
                events = await run_sync(_make_move, game, fields.get("move"), limiter=limiter)
            except IllegalMoveError as refusal:
                return _table(opened, refused=str(refusal))
            return _table(opened, events=events)

    async def hint(self, request: Request) -> Response:
        opened = self._find(request)
        async with opened.lock:
            try:
                hint = await run_sync(opened.game.hint)
            except IllegalMoveError as refusal:
                hint = {"text": str(refusal), "moves": []}
            return JSONResponse(hint | {"version": opened.game.version})

    async def review(self, request: Request) -> Response:
        opened, where = self._find(request), request.path_params
        async with opened.lock:
            review = opened.game.review(where["round"])
        frame = await run_sync(review.frame, where["step"])
        # A page asks for what there is at once, and then for more. Others get all the marks.
        if "so_far" not in request.query_params:
            await run_sync(lambda: review.marks, limiter=self._thinkers)
        return JSONResponse(frame | {"steps": review.steps} | await run_sync(_findings, review))

    async def more_marks(self, request: Request) -> Response:
        opened = self._find(request)
        async with opened.lock:
            review = opened.game.review(request.path_params["round"])
        await run_sync(review.judge_more, limiter=self._thinkers)
        return JSONResponse(await run_sync(_findings, review))

    async def record(self, request: Request) -> Response:
        opened = self._find(request)
        async with opened.lock:
            if opened.game.waiting is not Waiting.NOTHING:
                raise HTTPException(409, "A record tells every card. Finish or leave the game.")
            return _record(opened.game)

    async def leave(self, request: Request) -> Response:
        """Closes the game. Its record can then spoil nothing."""
        opened = self._find(request)
        async with opened.lock:
            self._room.close(opened)
            return _record(opened.game)


def _findings(review: Review) -> Shown:
    judged = not review.unjudged
    return {"marks": list(review.marks_so_far), "summary": review.summary(), "judged": judged}


def _make_move(game: TableGame, move: Any) -> list[Shown]:
    if move == "go on":
        return game.go_on()
    return game.next_round() if move == "next round" else game.play(move)


def _table(opened: OpenGame, **news: Any) -> Response:
    game = opened.game
    about = {
        "id": opened.id,
        "title": game.rules.game.title,
        "seats": [asdict(seat) for seat in game.seats],
        "rules": game.rules_in_words(),
        "setup": opened.setup,
        "replay": game.is_replay,
        "finished_rounds": game.finished_rounds,
        "coach": game.coach.name,
    }
    return JSONResponse({**about, "view": game.view(), "events": [], **news})


def _record(game: TableGame) -> Response:
    return Response(game.record().to_json(), media_type="application/json")
