"""Kill the card table again and again in mid-play, and count the confirmed moves that it loses.

Several matches against `champion` are played at full speed. After each kill, a game must be exactly
as in the last reply that arrived, or else have advanced by the one request that had no reply.
"""

import argparse
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryDirectory

from httpx import TransportError

from cardnight.benchmarks.table_speed import Player, running_table

GAMES = 4
MATCH = {"players": 3, "special": True, "match": True, "target": 10_000}


def play_until_killed(player: Player) -> None:
    with suppress(TransportError):
        player.play(sys.maxsize)


def has_lost_a_move(player: Player, address: str) -> bool:
    confirmed = player.table["view"] | {"log": []}
    player.connect(address)
    player.table = player.client.get(f"/api/games/{player.table['id']}").raise_for_status().json()
    now = player.table["view"] | {"log": []}
    return bool(now != confirmed and now["version"] <= confirmed["version"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    kills, rng, lost = parser.parse_args().kills, random.Random(0), 0
    players: list[Player] = []
    with TemporaryDirectory() as folder, ThreadPoolExecutor(GAMES) as pool:
        for life in range(kills + 1):
            with running_table("--store", f"{folder}/games.sqlite3") as (address, *_):
                lost += sum(has_lost_a_move(player, address) for player in players)
                if life == kills:
                    break
                players += [
                    Player(address, "crazy-eights", MATCH, "champion")
                    for _ in range(GAMES - len(players))
                ]
                playing = pool.map(play_until_killed, players)
                time.sleep(rng.uniform(0.1, 1))
            list(playing)
    moves = sum(len(player.times) for player in players)
    print(f"{kills} kills in {moves:,} confirmed moves: a game was set back {lost} times")
    sys.exit(lost > 0)


if __name__ == "__main__":
    main()
