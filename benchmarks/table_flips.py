"""Flip one bit of a store at a time, and see which of its games a table can still play.

The store holds unfinished games of both kinds, and has the backup that a table makes as it closes.
For each flip, a table is started on a fresh copy, and is asked for the start screen, for every
game, and for a move in each.
"""

import argparse
import random
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import uvicorn

from cardnight.benchmarks.table_speed import TABLES, draft
from cardnight.envs.games import GAMES, Rules
from cardnight.table.evening.dealer import Dealer
from cardnight.table.evening.organiser import Organiser
from cardnight.table.evening.plan import Plan
from cardnight.table.evening.store import Store
from cardnight.table.evening.store_file import backup_of
from cardnight.table.web.launch import listen
from cardnight.table.web.room import Room
from cardnight.table.web.server import new_app

STORED_GAMES, MOVES = 6, 10
HARMLESS, REBUILT = "did no harm", "were noticed, and the store was rebuilt with every game"


@contextmanager
def table_on(path: Path) -> Iterator[httpx.Client]:
    dealer, game = Dealer(Store(path), Organiser(0, path.parent)), GAMES["crazy-eights"]
    plan = Plan(Rules(game, game.options()), (None, "random"))
    app = new_app(Room(dealer), plan)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_level="error"))
    with dealer.store.in_use(), listen("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
        with httpx.Client(base_url=address, trust_env=False, verify=False, timeout=600) as client:
            yield client
        server.should_exit = True
        thread.join()


def moved_on(client: httpx.Client, table: Any) -> Any:
    view = table["view"]
    move = view["choices"][0]["move"] if view["choices"] else "go on"
    body = {"move": move, "version": view["version"]}
    return client.post(f"/api/games/{table['id']}/moves", json=body)


def fill(path: Path) -> list[Any]:
    tables = []
    with table_on(path) as client:
        for game, options in (TABLES * STORED_GAMES)[:STORED_GAMES]:
            setup = draft(game, options, [{}, *[{"agent": "random"}] * (options["players"] - 1)])
            table = client.post("/api/games", json=setup).json()
            for _ in range(MOVES):
                table = moved_on(client, table).json()
            tables.append(client.get(f"/api/games/{table['id']}").json())
    return tables


def outcome(path: Path, tables: list[Any]) -> str:
    with table_on(path) as client:
        replies, spoilt = [client.get("/api/setup"), client.get("/api/lobby")], 0
        for table in tables:
            replies += [client.get(f"/api/games/{table['id']}"), moved_on(client, table)]
            shown, moved = replies[-2:]
            is_same = shown.is_success and shown.json() == table
            spoilt += not (is_same and moved.is_success and not moved.json()["unsaved"])
        if any(reply.status_code == 500 for reply in replies):
            return "GAVE STATUS 500"
        notice = client.get("/api/lobby").json()["notice"]
    return f"SPOILT {spoilt} GAMES" if spoilt else REBUILT if notice else HARMLESS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flips", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, outcomes = random.Random(arguments.seed), Counter[str]()
    with TemporaryDirectory() as folder:
        tables = fill(path := Path(folder, "games.sqlite3"))
        sound, backup = path.read_bytes(), backup_of(path).read_bytes()
        for _ in range(arguments.flips):
            flipped = bytearray(sound)
            flipped[rng.randrange(len(sound))] ^= 1 << rng.randrange(8)
            path.write_bytes(flipped)
            backup_of(path).write_bytes(backup)
            outcomes[outcome(path, tables)] += 1
    print(f"{arguments.flips} flips in a store of {STORED_GAMES} games and {len(sound):,} bytes:")
    for what, count in outcomes.most_common():
        print(f"{count:6} {what}")
    sys.exit(not outcomes.keys() <= {HARMLESS, REBUILT})


if __name__ == "__main__":
    main()
