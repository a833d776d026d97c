"""Starting the server: finding a port, opening the browser, and compiling the agents early."""

import contextlib
import errno
import logging
import os
import socket
import sys
import threading
import webbrowser

import uvicorn

from cardnight.agents import agent_names, load_agent
from cardnight.agents.costs import chances_of
from cardnight.agents.loading import CHAMPION, SEARCH
from cardnight.envs.games import GAMES, Rules
from cardnight.envs.records import GameRecord, Seat
from cardnight.errors import InputError
from cardnight.table.evening.dealer import Dealer
from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.plan import Plan
from cardnight.table.game.board import Board
from cardnight.table.web.guards import EVERY_ADDRESS, LOOPBACK, is_every_address, is_loopback
from cardnight.table.web.invitations import Keys, invitations
from cardnight.table.web.lobby_api import WARM_UP
from cardnight.table.web.network import url_of
from cardnight.table.web.room import Room
from cardnight.table.web.server import new_app
from cardnight.validation import whole_number

DEFAULT_PORT = 8808
_ANY_PORT, _NEARBY_PORTS = 0, 10
# Longer than browsers keep an idle connection: a move sent as the server closed it would be lost.
_IDLE_SECONDS = 600


def listen(address: str, port: int) -> socket.socket:
    """A socket on that port or, if another program has it, on a free one."""
    whole_number("port", port, 0, 65535)
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    # Try the next few ports before a random one, so that a restart gets the same address.
    for candidate in (*range(port, 65536)[:_NEARBY_PORTS], _ANY_PORT):
        try:
            _require_unused(candidate, family)
            listener = socket.create_server((address, candidate), family=family)
            break
        except (OSError, TypeError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE or candidate == _ANY_PORT:
                raise InputError(f"cannot listen on {address}, port {port}: {error}") from None
    if candidate != port:
        print(f"Port {port} is taken, so the table takes a free one.", flush=True)
    # Without this, the second half of every reply waits for the browser to acknowledge the first.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _require_unused(port: int, family: socket.AddressFamily) -> None:
    """macOS and Windows would let one table take a port on all addresses, and another on one."""
    for address in (LOOPBACK, EVERY_ADDRESS) if family == socket.AF_INET else ():
        with socket.socket() as probe:
            # As `create_server` does. On Windows the option means something else.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
            probe.bind((address, port))


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """A request that is still waiting for a slow agent is dropped, which is no error."""
        logging.getLogger("uvicorn.error").disabled = True
        await super().shutdown(sockets)


def _own_url(address: str, port: int) -> str:
    if is_every_address(address):
        address = "::1" if ":" in address else LOOPBACK
    return url_of(address, port)


def needs_keys(address: str, lan: bool) -> bool:
    """With no keys every visitor is the host, which is safe only on this machine."""
    return lan or not is_loopback(address)


def _directions(address: str, port: int, keys: Keys) -> list[str]:
    """The lines to print on how other devices can join."""
    lines = [f"Other devices can join at {link}" for link in invitations(address, port, keys)]
    warning = "Keep the first address to yourself: it makes a browser the host."
    return [*(lines or ["This machine is on no network, so no other device can join."]), warning]


def serve(
    dealer: Dealer,
    plan: Plan,
    address: str,
    port: int,
    open_browser: bool,
    resumed: OpenGame | None,
) -> None:
    """Serve until Ctrl-C. With `resumed`, the printed URL opens that game."""
    listener, room, keys = listen(address, port), Room(dealer), None
    port = listener.getsockname()[1]
    url = _own_url(address, port)
    if needs_keys(address, plan.lan):
        keys = Keys(*map(dealer.store.secret, ("host", "invitation")))
        url += f"?key={keys.host}"
    if resumed:
        url += f"#game={room.open(resumed).opened.id}"
    app = new_app(room, plan, address, keys)
    config = uvicorn.Config(
        app,
        log_level="warning",
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=2,
        timeout_keep_alive=_IDLE_SECONDS,
    )
    warming = threading.Thread(target=_warm_up, args=(plan.rules,), daemon=True, name=WARM_UP)
    with dealer.store.in_use(), contextlib.suppress(KeyboardInterrupt):
        print(f"The card table is at {url} (Ctrl-C closes it)", flush=True)
        for line in _directions(address, port, keys) if keys else ():
            print(line, flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        warming.start()
        _Server(config).run([listener])
    print("The table is closed.", flush=True)
    # Neither Numba, as it compiles, nor a slow agent can be interrupted or safely torn down.
    if warming.is_alive() or any(each.is_changing for each in room.channels):
        sys.stderr.flush()
        os._exit(0)


def _warm_up(first: Rules) -> None:
    """Run each agent and the coach once, so that nobody waits for compiling during a game."""
    games = sorted(GAMES.values(), key=lambda game: game is not first.game)
    everyone = [(name, game) for game in games for name in reversed(agent_names(game))]
    for name, game in sorted(everyone, key=lambda each: each[0] == SEARCH):  # It takes longest.
        rules = Rules(game, game.options())
        board = Board.of(
            GameRecord(rules, 0, (Seat("Anyone", name),) * rules.options.players), True
        )
        while len(board.legal) == 1:
            board.step(board.legal[0])
        agent, seen = load_agent(name, rules), board.observation()
        agent.act(seen)
        agent.preferences(seen)
        if name == CHAMPION:
            chances_of(rules, seen, board.legal[:1])
