"""How quickly the browser table starts and answers, and how much memory it takes.

Everything is measured from outside, on a real `play.py` over loopback, after one start that
fills the compile cache. The first screen is timed in a Chromium that is already running.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import httpx
import numpy as np
import psutil
from msgspec import structs
from playwright.sync_api import sync_playwright

from cardnight.table.evening.state import StoredGame, new_id
from cardnight.table.evening.store import Store

PLAY = Path(__file__).resolve().parent.parent / "play.py"
FIRST_SCREEN_SECONDS, MOVE_MILLISECONDS, MEMORY_MEGABYTES = 3, 50, 500
GAMES_AT_ONCE = 50
THINKING_GAMES = 4
STORED_GAMES = 50, 20_000
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
TABLES: tuple[tuple[str, dict[str, Any]], ...] = (
    ("crazy-eights", {"players": 2}),
    ("crazy-eights", {"players": 8, "special": True}),
    ("old-maid", {"players": 4, "tease": True}),
)


def draft(game: str, options: dict[str, Any], seats: list[dict[str, Any]]) -> dict[str, Any]:
    """The request for a new game. A seat that names no `agent` is a person's."""
    return {"game": game, "options": {game: options}, "seats": seats}


class Running(NamedTuple):
    address: str
    invitation: str
    server: psutil.Process


@contextmanager
def running_table(*flags: str) -> Iterator[Running]:
    """Run a server on loopback, then kill it. Its store is temporary unless `flags` name one."""
    with TemporaryDirectory() as folder:
        own = ["--no-browser", "--port", "0", "--seed", "0", "--store", f"{folder}/games.sqlite3"]
        command = [sys.executable, str(PLAY), *own, *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                lines = [server.stdout.readline() for _ in range(1 + ("--lan" in flags))]
                if not (urls := re.findall(r"http://\S+", "".join(lines))):
                    sys.exit("play.py did not start")
                yield Running(urls[0], urls[-1], psutil.Process(server.pid))
            finally:
                server.kill()


class Player:
    """A client that makes random legal moves with no pause. `times` are in seconds."""

    def __init__(self, address: str, game: str, options: dict[str, Any], agent: str) -> None:
        self.connect(address)
        self._setup = draft(game, options, [{}, *[{"agent": agent}] * (options["players"] - 1)])
        self._rng = random.Random(0)
        self.table = self._post("/api/games", self._setup)
        self.times: list[float] = []

    def connect(self, address: str) -> None:
        base = address.partition("?")[0]
        self.client = httpx.Client(base_url=base, trust_env=False, verify=False, timeout=600)
        self.client.get(address)  # Under --lan, this sets the host's cookie.

    def _post(self, path: str, body: object) -> Any:
        return self.client.post(path, json=body).raise_for_status().json()

    def play(self, moves: int) -> "Player":
        """Send `moves` moves, its own or "go on" for an agent's, starting new games as needed."""
        for _ in range(moves):
            if self.table["view"]["waiting"] == "nothing":
                self.table = self._post("/api/games", self._setup)
            view = self.table["view"]
            unasked = "next round" if view["waiting"] == "next_round" else "go on"
            move = self._rng.choice(view["choices"])["move"] if view["choices"] else unasked
            started = time.perf_counter()
            body = {"move": move, "version": view["version"]}
            self.table = self._post(f"/api/games/{self.table['id']}/moves", body)
            self.times.append(time.perf_counter() - started)
            if "refused" in self.table:
                sys.exit(f"{move} was refused: {self.table['refused']}")
        return self


def report(what: str, value: float, unit: str, target: float, note: str) -> None:
    verdict = "met" if value < target else "MISSED"
    print(f"{what}: {value:.1f} {unit} ({note}); target {target} {unit}: {verdict}", flush=True)


def report_moves(what: str, times: list[float], target: float = MOVE_MILLISECONDS) -> None:
    median, p95, worst = np.percentile(times, [50, 95, 100]) * 1000
    note = f"95th percentile of {len(times):,}; median {median:.1f}, worst {worst:.1f}"
    report(what, p95, "ms", target, note)


def filled_store(path: Path, games: int) -> Path:
    """A store with copies of two played games, of which one in ten is unfinished."""
    with running_table("--store", str(path)) as (address, *_):
        player = Player(address, *TABLES[0], "champion")
        while not player.table["finished"]:
            player.play(1)
        player.play(10)
    store = Store(path)
    done, left = (store.newest(StoredGame, shelf, 1)[0] for shelf in ("finished", "unfinished"))
    store.keep(*(structs.replace(done if n % 10 else left, id=new_id()) for n in range(games - 2)))
    return path


def time_first_screen(starts: int) -> None:
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        print("First screen: not measured, as there is no Chromium or Chrome on PATH")
        return
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)
        for games in STORED_GAMES:
            store, times = filled_store(Path(folder, str(games)), games), []
            for _ in range(starts):
                page, started = browser.new_page(), time.perf_counter()
                with running_table("--store", str(store)) as (address, *_):
                    for _ in range(2):  # From the command's start, and then from a reload.
                        page.goto(address)
                        page.get_by_role("button", name="Play", exact=True).wait_for()
                        times.append(time.perf_counter() - started)
                        started = time.perf_counter()
                page.close()
            note = f"median of {starts}; a reload takes {np.median(times[1::2]):.2f}"
            what = f"First screen with {games:,} stored games"
            report(what, float(np.median(times[::2])), "s", FIRST_SCREEN_SECONDS, note)
        browser.close()


def time_moves_beside_search(address: str, moves: int) -> None:
    thinkers = [Player(address, *TABLES[0], "search") for _ in range(THINKING_GAMES)]
    done = threading.Event()

    def keep_thinking(player: Player) -> None:
        while not done.is_set():
            player.play(1)

    with ThreadPoolExecutor(THINKING_GAMES) as pool:
        work = [pool.submit(keep_thinking, player) for player in thinkers]
        try:
            times = Player(address, *TABLES[0], "champion").play(moves).times
        finally:
            done.set()
    for each in work:
        each.result()
    report_moves(f"A move against champion while {THINKING_GAMES} games wait on search", times)
    longest = max(seconds for player in thinkers for seconds in player.times)
    print(f"The longest wait on search in those games: {longest * 1000:.0f} ms")


def measure_memory(address: str, server: psutil.Process) -> None:
    tables = [TABLES[number % len(TABLES)] for number in range(GAMES_AT_ONCE)]
    players = [Player(address, *table, "champion") for table in tables]
    peak = 0
    with ThreadPoolExecutor(GAMES_AT_ONCE) as pool:
        for _ in range(10):
            list(pool.map(lambda player: player.play(10), players))
            peak = max(peak, server.memory_info().rss)
    note = "the server's resident memory, with every agent loaded"
    report(f"{GAMES_AT_ONCE} games at once", peak / 1e6, "MB", MEMORY_MEGABYTES, note)


def warm_up(address: str) -> None:
    Player(address, *TABLES[0], "search").play(100)
    for table in TABLES:
        Player(address, *table, "champion").play(100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=2000, help="moves timed at each table")
    parser.add_argument("--starts", type=int, default=5, help="starts timed")
    arguments = parser.parse_args()
    with running_table() as (address, *_):  # A server that has compiled takes far more memory.
        warm_up(address)
    with running_table() as (address, _, server):
        warm_up(address)
        for game, options in TABLES:
            times = Player(address, game, options, "champion").play(arguments.moves).times
            report_moves(f"A move against champion, {game} {options}", times)
        time_moves_beside_search(address, arguments.moves)
        measure_memory(address, server)
    time_first_screen(arguments.starts)


if __name__ == "__main__":
    main()
