"""Who is asking, at a table that is open to the network: the host, a guest, or a stranger."""

import secrets
from dataclasses import dataclass
from hashlib import sha256

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cardnight.table.evening.state import HOST
from cardnight.table.web.network import reachable_urls

_COOKIE_SECONDS = 365 * 24 * 3600
_UNINVITED = "This table is by invitation. Ask its host for the link, or scan its code."
_FOR_A_STRANGER = f"""<!doctype html><html lang="en"><title>cardnight</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<h1>cardnight</h1><h2>{_UNINVITED}</h2>"""


@dataclass(frozen=True)
class Keys:
    """The secrets in the host's URL and in the guests' invitation URL."""

    host: str
    invitation: str


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


class InvitedOnly:
    """Sets `request.state.screen`, and refuses strangers. With no `keys`, everyone is the host.

    Opening the front page with a key in its URL sets a cookie. A guest's cookie is the invitation
    key plus a new secret for that device, which identifies the guest and so holds their seats.
    """

    def __init__(self, app: ASGIApp, keys: Keys | None) -> None:
        self._app, self._keys = app, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        screen, cookie = self._identify(Request(scope), self._keys) if self._keys else (HOST, None)
        scope["state"] = {"screen": screen}

        async def send_with_cookie(message: Message) -> None:
            if cookie and message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        app = self._app if screen else _refusal(scope["path"])
        await app(scope, receive, send_with_cookie)

    @staticmethod
    def _identify(request: Request, keys: Keys) -> tuple[str | None, str | None]:
        # Cookies are shared by all ports, so each card table on this machine needs its own name.
        name = f"cardnight-{sha256(keys.invitation.encode()).hexdigest()[:8]}"

        def screen_with(value: str) -> str | None:
            invitation, _, device = value.partition(".")
            is_guest = _same(invitation, keys.invitation) and len(device) > len(HOST)
            return HOST if _same(value, keys.host) else device if is_guest else None

        known, query = screen_with(request.cookies.get(name, "")), request.query_params
        if request.scope["path"] == "/" and _same(query.get("key", ""), keys.host):
            earned = keys.host
        elif request.scope["path"] != "/" or known:
            return known, None
        elif _same(query.get("invitation", ""), keys.invitation):
            earned = f"{keys.invitation}.{secrets.token_urlsafe(16)}"
        else:
            return None, None
        cookie = f"{name}={earned}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        return screen_with(earned), cookie


def _refusal(path: str) -> Response:
    if path.startswith("/api/"):
        return JSONResponse({"error": _UNINVITED}, 403)
    return HTMLResponse(_FOR_A_STRANGER, 403)


def invitations(address: str, port: int, keys: Keys) -> list[str]:
    return [f"{url}?invitation={keys.invitation}" for url in reachable_urls(address, port)]
