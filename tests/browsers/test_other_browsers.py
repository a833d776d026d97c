"""A game of each kind in Firefox and in WebKit, each driven by its own remote control."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from helpers.browser import MOVE, program
from helpers.card_table import NO_RUNS, at_table, eights, maid, new_game, play_out
from helpers.deals import CrazyEights

from cardnight.table.evening.organiser import Organiser

OUT_OF_SIGHT = Path(__file__).with_name("out_of_sight.js").read_text()
PATIENCE = 180


def eventually(attempt):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(ConnectionError, httpx.ConnectError):
            if result := attempt():
                return result
        time.sleep(0.02)
    pytest.fail("the browser never got there")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(*command):
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(folder):
    """Marionette takes WebDriver's commands, each as JSON after its length."""
    port, names = (
        free_port(),
        {"url": "Navigate", "execute/sync": "ExecuteScript", "actions": "PerformActions"},
    )
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port});')
    with (
        running(
            program("firefox-esr", "firefox"), "--headless", "--marionette", "--profile", folder
        ),
        eventually(lambda: socket.create_connection(("127.0.0.1", port))) as connection,
    ):
        wire = connection.makefile("rb")

        def receive():
            return json.loads(wire.read(int(b"".join(iter(lambda: wire.read(1), b":")))))

        def send(command, **arguments):
            text = json.dumps([0, 1, f"WebDriver:{names.get(command, command)}", arguments])
            connection.sendall(f"{len(text)}:{text}".encode())
            *_, error, result = receive()
            assert error is None
            return result.get("value", result)

        receive(), send("NewSession")
        yield send


@contextmanager
def webkit(_folder):
    # With no graphics card WebKit composites in Mesa's software OpenGL, which now and then crashes.
    port, screen = free_port(), ("env", "WEBKIT_DISABLE_COMPOSITING_MODE=1", program("xvfb-run"))
    with (
        running(*screen, "-a", program("WebKitWebDriver"), f"--port={port}"),
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=PATIENCE
        ) as driver,
    ):
        session = eventually(lambda: driver.post("/session", json={"capabilities": {}}))
        path = f"/session/{session.json()['value']['sessionId']}"

        def send(command, **arguments):
            reply = driver.post(f"{path}/{command}", json=arguments)
            assert reply.is_success, reply.text
            return reply.json()["value"]

        yield send
        driver.delete(path)


class Page:
    def __init__(self, send):
        self.send = send

    def run(self, script):
        return self.send("execute/sync", script=script, args=[])

    def open(self, url):
        self.send("url", url="about:blank"), self.send("url", url=url)
        self.run("window.faults = []; onerror = onunhandledrejection = (e) => faults.push(`${e}`)")

    def text(self, selector):
        return self.run(f"return document.querySelector('{selector}')?.textContent ?? ''")

    def waiting(self):
        return self.run("return document.querySelector('.table')?.dataset.waiting")

    def click(self, selector):
        box = f"document.querySelector('{selector}').getBoundingClientRect()"
        x, y = self.run(f"const {{ x, y }} = {box}; return [x + 16, y + 22].map(Math.round)")
        shift = [
            {"type": kind, "value": "\ue008"} for kind in ("keyDown", "keyUp")
        ]  # See `afresh`.
        self.send("actions", actions=[{"type": "key", "id": "keys", "actions": shift}])
        steps = [{"type": "pointerMove", "x": x, "y": y, "duration": 0}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.send("actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])


@pytest.fixture(scope="module", params=[firefox, webkit])
def page(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as send:
        yield Page(send)


@pytest.mark.parametrize(
    ("start", "ending"),
    [
        (lambda: new_game(eights(players=3, special=True, hand_size=4), seed=146), "the round!"),
        (lambda: new_game(maid(players=3, deck="picture"), "sly", 39), "the Old Maid!"),
    ],
    ids=["crazy-eights", "old-maid"],
)
def test_a_whole_game(page, address, room, moments_last, start, ending):
    moments_last(0)
    page.open(f"{address}#game={room.add(start(), pace='instant').id}")
    while eventually(lambda: {"person": "move", "nothing": "end"}.get(page.waiting())) == "move":
        assert page.run(f"const check = {OUT_OF_SIGHT} return check()") == []
        page.click(MOVE)
    assert ending in page.text(".result")
    assert page.run(f"const check = {OUT_OF_SIGHT} return [...check(), ...faults]") == []


def test_a_fast_replay_runs_past_move_99(page, address, room):
    # A slow machine never reaches today's limit, so the page is held to older Safari's.
    limit = """
        const [replace, times] = [history.replaceState.bind(history), []];
        history.replaceState = (...address) => {
            if (times.unshift(Date.now()) > 30 && times[0] - times[30] < 10000) throw "too often";
            replace(...address);
        };
    """
    rules = eights(players=3, free_draw=True, hand_size=9, max_steps=110)
    record = play_out(new_game(rules, "random", 1, seat=None)).record()
    replay = Organiser(0, NO_RUNS).replay(record)
    replay.coach.disagreement = lambda *_: None
    assert len(record.moves) > 100
    page.open(f"{address}#game={room.add(replay).id}"), page.run(limit)
    last = f"step={len(record.moves)}"
    eventually(lambda: page.run(f"return faults.length || location.hash.endsWith('{last}')"))
    assert page.run("return faults") == []


def test_the_curtain_hides_each_hand(page, address, room):
    def held():
        return page.run(
            "return [...document.querySelectorAll('.hand .card')].map(c => c.dataset.card ?? null)"
        )

    game = at_table(CrazyEights("3H 4H 7S", "5H 6H 9S", starter="9H"), people=(0, 1))
    page.open(url := f"{address}#game={room.add(game, pace='instant').id}")
    for cards in ["3H", "4H", "7S"], ["5H", "6H", "9S"], ["4H", "7S"]:
        eventually(lambda: page.waiting() == "curtain" and page.text(".gold:not([aria-disabled])"))
        assert (held(), "You" in page.text(".log")) == ([None] * len(cards), False)
        assert page.run(f"const check = {OUT_OF_SIGHT} return check()") == []
        page.click(".curtain .gold"), eventually(lambda: page.waiting() == "person")
        assert held() == cards
        page.click(".hand .legal") if len(cards) == 3 else page.open(url)
    eventually(lambda: page.waiting() == "curtain")
    assert (held(), page.run("return faults")) == ([None] * 2, [])


def test_a_tab_that_is_really_hidden_is_called_and_drops_its_curtain(address, room, tmp_path):
    """Of the three browsers, only Firefox lets its remote control hide a tab."""

    def hide(page):
        own = page.send("GetWindowHandle")
        page.send("SwitchToWindow", handle=page.send("NewWindow", type="tab")["handle"])
        page.send("SwitchToWindow", handle=own, focus=False)
        eventually(lambda: page.run("return document.hidden"))
        return lambda: page.send("SwitchToWindow", handle=own, focus=True)

    hands = "3H 4H 7S", "5H 6H 9S"
    with firefox(tmp_path) as send:
        page, opened = Page(send), room.add(at_table(CrazyEights(*hands, starter="9H")), "slow")
        page.open(f"{address}#game={opened.id}"), eventually(lambda: page.waiting() == "person")
        show = hide(page)
        eventually(lambda: not room.find(opened.id).listeners)
        show(), eventually(lambda: room.find(opened.id).listeners), page.click(".hand .legal")
        eventually(lambda: "Your turn" not in page.run("return document.title"))
        show = hide(page)
        eventually(lambda: "Your turn" in page.run("return document.title"))
        show(), eventually(lambda: "Fox plays" in page.text(".log"))

        shared = room.add(at_table(CrazyEights(*hands, starter="9H"), people=(0, 1)))
        page.open(f"{address}#game={shared.id}"), eventually(lambda: page.waiting() == "curtain")
        page.click(".curtain .gold"), eventually(lambda: page.waiting() == "person")
        hide(page)()
        eventually(lambda: page.waiting() == "curtain")
        assert (
            page.run("return [...document.querySelectorAll('.hand [data-card]'), ...faults]") == []
        )
