"""What the server refuses before it looks at a game: requests from other sites."""

import ipaddress
import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK, EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"
_LONGEST_PATH = 200
_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::\d{1,5})?")
_REPLY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def is_every_address(name: str) -> bool:
    address = _address(name)
    return bool(address and address.is_unspecified)


def own_names() -> tuple[str, ...]:
    """This machine's names on its network, found without a DNS lookup."""
    name = socket.gethostname().lower()
    return name, f"{name.partition('.')[0]}.local"


class OwnPagesOnly:
    """Refuses a request with another site's name as its Host, or from another site's page."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._host = app, host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        objection = self._objection(scope) if scope["type"] == "http" else None
        app = JSONResponse({"error": objection}, 403) if objection else self._app
        await app(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            return "This table does not answer to that Host. Use the address that it printed."
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return "This table answers only its own page, and not that Origin."
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if from_elsewhere and scope["path"] != "/":  # Another site may link to the front page.
            return "This table answers only its own page."
        if len(scope["path"]) > _LONGEST_PATH:
            return f"This table has no address of more than {_LONGEST_PATH} characters."
        return None

    def _is_own(self, host: str) -> bool:
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match["six"] or match["name"]
        # DNS rebinding can point another site's name at this machine, but not a bare IP address.
        any_address = is_every_address(self._host) and _address(name) is not None
        on_the_network = not is_loopback(self._host) and name in own_names()
        return is_loopback(name) or name == self._host or any_address or on_the_network
