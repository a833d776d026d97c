"""How soon a move reaches the other devices, with many four-person games at one server.

Every person is an HTTP client with their own cookie and stream, over loopback to a real
`play.py --lan` that stores each move. A move is timed from just before it is sent until the last
of the three other people has read it from their stream.
"""

import argparse
import asyncio
import json
import random
import time
from typing import Any

import httpx

from cardnight.benchmarks.table_speed import (
    MEMORY_MEGABYTES,
    TABLES,
    Player,
    Running,
    draft,
    report,
    report_moves,
    running_table,
)

GAMES, PEOPLE, MILLISECONDS = 25, 4, 100
SETUP = draft(
    "crazy-eights",
    {"special": True, "match": True, "target": 10_000},
    [{"elsewhere": seat > 0} for seat in range(PEOPLE)],
)


class Family:
    def __init__(self, seed: int, think: float) -> None:
        self._rng, self._think = random.Random(seed), think
        self._clients = [
            httpx.AsyncClient(trust_env=False, verify=False, timeout=600) for _ in range(PEOPLE)
        ]
        self._views: list[Any] = [None] * PEOPLE
        self._heard = asyncio.Condition()
        self.times: list[float] = []

    async def sit_down(self, table: Running) -> None:
        (host, *guests), api = self._clients, f"{table.address.partition('?')[0]}api/games"
        await host.get(table.address)
        self._game = f"{api}/{(await host.post(api, json=SETUP)).json()['id']}"
        for seat, guest in enumerate(guests, 1):
            await guest.get(table.invitation)
            (await guest.post(f"{self._game}/seats/{seat}/join")).raise_for_status()
        self._listening = [asyncio.create_task(self._listen(seat)) for seat in range(PEOPLE)]
        async with self._heard:
            await self._heard.wait_for(lambda: all(self._views))

    async def _listen(self, seat: int) -> None:
        async with self._clients[seat].stream("GET", f"{self._game}/events") as stream:
            async for line in stream.aiter_lines():
                if line.startswith("data:"):
                    async with self._heard:
                        self._views[seat] = json.loads(line[5:])["view"]
                        self._heard.notify_all()

    async def play(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            await asyncio.sleep(self._rng.uniform(0, 2 * self._think))
            for seat, view in enumerate(self._views):
                if moves := _moves(view):
                    await self._time(seat, self._rng.choice(moves), view["version"])
                    break
        for task in self._listening:
            task.cancel()

    async def _time(self, seat: int, move: str, version: int) -> None:
        async def heard() -> float:
            async with self._heard:
                await self._heard.wait_for(
                    lambda: all(self._views[other]["version"] > version for other in others)
                )
            return time.perf_counter() - started

        others = [other for other in range(PEOPLE) if other != seat]
        started, body = time.perf_counter(), {"move": move, "version": version}
        sending = self._clients[seat].post(f"{self._game}/moves", json=body)
        reply, seconds = await asyncio.gather(sending, heard())
        if "refused" not in reply.raise_for_status().json():
            self.times.append(seconds)


def _moves(view: Any) -> list[str]:
    if view["waiting"] == "next_round":
        return ["next round"]
    if view["waiting"] == "moment" and not view["prompt"]:
        return ["call"]
    return [choice["move"] for choice in view["choices"]]


async def measure(table: Running, seconds: float, think: float) -> None:
    families = [Family(seed, think) for seed in range(GAMES)]
    for family in families:
        await family.sit_down(table)
    playing, peak = asyncio.gather(*(family.play(seconds) for family in families)), 0
    while not playing.done():
        peak = max(peak, table.server.memory_info().rss)
        await asyncio.sleep(0.5)
    await playing
    times = [each for family in families for each in family.times]
    what = f"A move on every other device, at {len(times) / seconds:.0f} moves a second"
    report_moves(what, times, MILLISECONDS)
    note = "the server's peak resident memory, with every agent loaded"
    report(f"{GAMES} games of {PEOPLE} people", peak / 1e6, "MB", MEMORY_MEGABYTES, note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long they all play")
    parser.add_argument("--think", type=float, default=0.5, help="mean seconds before a move")
    arguments = parser.parse_args()
    with running_table("--lan", "--host", "127.0.0.1") as table:
        Player(table.address, *TABLES[0], "search").play(100)  # `search` compiles last.
        asyncio.run(measure(table, arguments.seconds, arguments.think))


if __name__ == "__main__":
    main()
