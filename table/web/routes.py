"""Declaring the routes of the JSON API, and who may use each."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cardnight.errors import InputError
from cardnight.table.evening.plan import Plan
from cardnight.table.evening.state import HOST
from cardnight.table.web.invitations import Keys
from cardnight.table.web.room import Room

T = TypeVar("T")

MAX_BODY_BYTES = 16_000
ROUTES: list[Route] = []


@dataclass(frozen=True)
class Call:
    """One request, and the server that it has come to."""

    request: Request
    room: Room
    plan: Plan
    address: str
    keys: Keys | None

    @property
    def screen(self) -> str:
        return str(self.request.state.screen)

    def require_host(self) -> None:
        if self.screen != HOST:
            raise HTTPException(403, "Only the host can do that.")

    def number(self, name: str, default: int = 0) -> int:
        """A whole number from the address, or from its query."""
        text = str(self.request.path_params.get(name, self.request.query_params.get(name, "")))
        return int(text[:12]) if text.isdecimal() else default

    async def body(self, limit: int = MAX_BODY_BYTES) -> bytes:
        kind = self.request.headers.get("content-type", "").partition(";")[0].strip()
        if kind != "application/json":
            raise HTTPException(415, "The body must be sent as application/json.")
        body = b""
        async for chunk in self.request.stream():
            body += chunk
            if len(body) > limit:
                raise HTTPException(413, f"That is larger than the limit of {limit:,} bytes.")
        return body

    async def sent(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(await self.body(), type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"cannot read the request: {error}") from None


Handler = Callable[[Call], Awaitable[object]]


def route(method: str, path: str, guests: bool = False) -> Callable[[Handler], Handler]:
    """A route is the host's alone, unless it lets `guests` in. Its result is sent as JSON."""

    def declare(handler: Handler) -> Handler:
        async def answer(request: Request) -> Response:
            call = Call(request, *request.app.state.table)
            if not guests:
                call.require_host()
            if isinstance(result := await handler(call), Response):
                return result
            return Response(msgspec.json.encode(result or {}), media_type="application/json")

        ROUTES.append(Route(f"/api/{path}", answer, methods=[method]))
        return handler

    return declare
