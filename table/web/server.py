"""The web app: the page's static files, and the routes of a small JSON API."""

import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from cardnight.errors import AgentError, InputError
from cardnight.table.evening.plan import Plan
from cardnight.table.evening.store import OvertakenError
from cardnight.table.evening.store_file import StoreError
from cardnight.table.web.game_api import GameApi
from cardnight.table.web.guards import LOOPBACK, OwnPagesOnly
from cardnight.table.web.invitations import InvitedOnly, Keys
from cardnight.table.web.lobby_api import LobbyApi
from cardnight.table.web.room import Room

_LONGEST_ERROR = 600
_STATIC = Path(__file__).parent / "static"
_STATUS = {InputError: 400, ClientDisconnect: 400, OvertakenError: 409, AgentError: 500}
_STATUS |= {StoreError: 503}


def new_app(room: Room, plan: Plan, address: str = LOOPBACK, keys: Keys | None = None) -> Starlette:
    """With `keys`, the app serves only visitors who have one of them, and can seat guests."""
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain.
    mimetypes.add_type("text/css", ".css")
    lobby, game = LobbyApi(room, plan, address, keys), GameApi(room)
    routes = [
        Route("/", lambda _: FileResponse(_STATIC / "index.html")),
        Mount("/static", StaticFiles(directory=_STATIC)),
        Route("/api/ping", lobby.ping),
        Route("/api/lobby", lobby.lobby),
        Route("/api/setup", lobby.setup),
        Route("/api/form", lobby.form, methods=["POST"]),
        Route("/api/rule-sets", lobby.keep_rules, methods=["POST"]),
        Route("/api/rule-sets/{id}/forget", lobby.forget_rules, methods=["POST"]),
        Route("/api/network", lobby.network),
        Route("/api/invitation/{number:int}", lobby.invitation),
        Route("/api/games", lobby.new_game, methods=["POST"]),
        Route("/api/replays", lobby.new_replay, methods=["POST"]),
        Route("/api/replays/given", lobby.given_replay, methods=["POST"]),
        Route("/api/games/{id}", game.show),
        Route("/api/games/{id}/glance", game.glance, methods=["POST"]),
        Route("/api/games/{id}/events", game.events),
        Route("/api/games/{id}/moves", game.move, methods=["POST"]),
        Route("/api/games/{id}/rules", game.rule_book),
        Route("/api/games/{id}/hint", game.hint),
        Route("/api/games/{id}/review/{round:int}/{step:int}", game.review),
        Route("/api/games/{id}/review/{round:int}/marks", game.more_marks),
        Route("/api/games/{id}/seats/{seat:int}/join", game.join, methods=["POST"]),
        Route("/api/games/{id}/seats/{seat:int}/free", game.free, methods=["POST"]),
        Route("/api/games/{id}/seats/{seat:int}/here", game.bring_to_host, methods=["POST"]),
        Route("/api/games/{id}/seats/{seat:int}/agent", game.hand_over, methods=["POST"]),
        Route("/api/games/{id}/pace", game.pace, methods=["POST"]),
        Route("/api/games/{id}/again", game.again, methods=["POST"]),
        Route("/api/games/{id}/play-on", game.play_on, methods=["POST"]),
        Route("/api/games/{id}/from/{round:int}/{step:int}", game.play_on_from, methods=["POST"]),
        Route("/api/games/{id}/agents", game.agents),
        Route("/api/games/{id}/resume", game.resume, methods=["POST"]),
        Route("/api/games/{id}/record", game.record),
        Route("/api/games/{id}/end", game.end, methods=["POST"]),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(OwnPagesOnly, host=address), Middleware(InvitedOnly, keys=keys)],
        exception_handlers=dict.fromkeys([HTTPException, *_STATUS], _refuse),
    )


async def _refuse(_: Request, error: Exception) -> Response:
    status, text = _STATUS.get(type(error), 400), str(error)
    if isinstance(error, HTTPException):
        status, text = error.status_code, error.detail
    text = text[:_LONGEST_ERROR].encode(errors="replace").decode()
    return JSONResponse({"error": text}, status)
