"""Kill the card table again and again, and count the moves, calls and seats that it loses.

Several families play at full speed, each with a host, a guest and an agent. They call early, and go
from game to game. After each kill, a family must find all that its last reply told it, or else be
further on by the one request that had no reply.
"""

import argparse
import json
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from cardnight.benchmarks.table_speed import Running, draft, running_table

FAMILIES = 4
RESULT_SECONDS = 0.2  # So that many kills fall between two games.
SEATS: list[dict[str, Any]] = [
    {"name": "Mum"},
    {"name": "Mia", "elsewhere": True},
    {"agent": "random"},
]
GAMES = (
    draft("crazy-eights", {"special": "last_card", "hand_size": 3}, SEATS),
    draft("old-maid", {"deck": "picture"}, SEATS),
)


class Family:
    def __init__(self, table: Running, seed: int, counts: Counter[str]) -> None:
        self._rng, self._counts = random.Random(seed), counts
        self._screens = [httpx.Client(trust_env=False, verify=False, timeout=600) for _ in range(2)]
        self._api = f"{table.address.partition('?')[0]}api/games"
        for screen, address in zip(self._screens, (table.address, table.invitation), strict=True):
            screen.get(address)
        self._table = self._post(0, "", GAMES[0])
        self._table = self._post(1, f"/{self._table['id']}/seats/1/join")
        self._has_called = False

    def _post(self, screen: int, path: str, body: object = None) -> Any:
        reply = self._screens[screen].post(self._api + path, json=body or {})
        return reply.raise_for_status().json()

    def _get(self, screen: int, game: str) -> Any:
        return self._screens[screen].get(f"{self._api}/{game}").raise_for_status().json()

    def play_until_killed(self) -> None:
        with suppress(httpx.TransportError):
            while True:
                self._go_on()

    def _go_on(self) -> None:
        game, seat = self._table["id"], self._table["view"]["turn"]
        if self._table["finished"]:
            time.sleep(RESULT_SECONDS)
            another = self._rng.choice(GAMES) | {"evening": self._table["evening"]}
            path, body = self._rng.choice([(f"/{game}/again", None), ("", another)])
            self._table = self._post(0, path, body)
            self._counts["games"] += 1
            return
        self._table = self._get(screen := int(seat == 1), game)
        view = self._table["view"]
        if self._table["finished"] or view["turn"] != seat:
            self._has_called = False
            return
        shout = view["waiting"] == "moment" and ("call" if screen == seat else "catch")
        if not (view["choices"] or shout):
            self._table = self._wait(game, view["version"])
            return
        moves = [choice["move"] for choice in view["choices"]]
        is_due = moves and "card" in view["choices"][0] and len(view["hands"][seat]) == 2
        is_early = is_due and view["shouts"] and not self._has_called
        move = shout or ("call" if is_early else self._rng.choice(moves))
        body = {"move": move, "version": view["version"]}
        self._table = self._post(screen, f"/{game}/moves", body)
        self._counts["calls" if is_early else "moves"] += 1
        self._has_called |= bool(is_early)
        self._has_called &= self._table["view"]["turn"] == seat
        # The table pauses for a call only if it has not heard one.
        self._counts["lost"] += self._has_called and self._table["view"]["waiting"] == "moment"

    def _wait(self, game: str, version: int) -> Any:
        """With a guest at the table, the agent moves only while a screen listens."""
        with self._screens[0].stream("GET", f"{self._api}/{game}/events") as stream:
            tables = (json.loads(each[5:]) for each in stream.iter_lines() if each[:5] == "data:")
            return next(each for each in tables if each["view"]["version"] > version)

    def check(self, table: Running) -> None:
        """Find the family's game again after a restart, as the guest's screen would."""
        self._api, told = f"{table.address.partition('?')[0]}api/games", self._table
        now = self._get(1, told["id"])
        is_whole = now["view"]["version"] >= told["view"]["version"] and now["here"] == [1]
        if now["view"]["version"] == told["view"]["version"]:
            is_whole &= _public(now) == _public(told)
        else:
            self._has_called = False
        self._table = self._get(1, now["now_at"]) if now["now_at"] else now
        self._counts["lost"] += not is_whole or self._table["here"] != [1]
        self._counts["between games"] += told["finished"]


def _public(table: Any) -> object:
    view, wins = table["view"], table["wins"]
    return [len(hand) for hand in view["hands"]], view["turn"], view.get("pile"), wins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    kills, rng = parser.parse_args().kills, random.Random(0)
    families: list[Family] = []
    counts = [Counter[str]() for _ in range(FAMILIES)]
    with TemporaryDirectory() as folder, ThreadPoolExecutor(FAMILIES) as pool:
        flags = "--lan", "--host", "127.0.0.1", "--pace", "instant", "--store", f"{folder}/games"
        for life in range(kills + 1):
            with running_table(*flags) as table:
                families = families or [Family(table, *each) for each in enumerate(counts)]
                for family in families:
                    family.check(table)
                if life == kills:
                    break
                playing = pool.map(Family.play_until_killed, families)
                time.sleep(rng.uniform(0.1, 1))
            list(playing)
    total = sum(counts, Counter[str]())
    print(
        f"{kills} kills in {total['games']:,} games, with {total['moves']:,} confirmed moves and "
        f"{total['calls']:,} early calls. A kill found a family between games "
        f"{total['between games']} times. A move, call or seat was lost {total['lost']} times."
    )
    sys.exit(total["lost"] > 0)


if __name__ == "__main__":
    main()
