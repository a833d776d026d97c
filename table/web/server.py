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
from cardnight.table.web import game_api, lobby_api  # noqa: F401  # They declare the routes.
from cardnight.table.web.guards import LOOPBACK, OwnPagesOnly
from cardnight.table.web.invitations import InvitedOnly, Keys
from cardnight.table.web.room import Room
from cardnight.table.web.routes import ROUTES

_LONGEST_ERROR = 600
_STATIC = Path(__file__).parent / "static"
_STATUS = {InputError: 400, ClientDisconnect: 400, OvertakenError: 409, AgentError: 500}
_STATUS |= {StoreError: 503}


def new_app(room: Room, plan: Plan, address: str = LOOPBACK, keys: Keys | None = None) -> Starlette:
    """With `keys`, the app serves only visitors who have one of them, and can seat guests."""
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain.
    mimetypes.add_type("text/css", ".css")
    page = Route("/", lambda _: FileResponse(_STATIC / "index.html"))
    app = Starlette(
        routes=[page, Mount("/static", StaticFiles(directory=_STATIC)), *ROUTES],
        middleware=[Middleware(OwnPagesOnly, host=address), Middleware(InvitedOnly, keys=keys)],
        exception_handlers=dict.fromkeys([HTTPException, *_STATUS], _refuse),
    )
    app.state.table = room, plan, address, keys
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    status, text = _STATUS.get(type(error), 400), str(error)
    if isinstance(error, HTTPException):
        status, text = error.status_code, error.detail
    text = text[:_LONGEST_ERROR].encode(errors="replace").decode()
    return JSONResponse({"error": text}, status)
