"""A whole evening, as commit 9a1ba82 stored it.

Someone left a game under their own rules. Then Mia and Ben, who was on his phone, played Old Maid
with Fox, and `wary` took over for Ben. They ended the next game, finished one of Crazy Eights,
chose `greedy` for Fox's next, and opened a replay.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers.card_table import new_dealer, next_move
from helpers.commands import succeed
from helpers.pins import STORED, table_on

from cardnight.envs import replay
from cardnight.table.evening import state
from cardnight.table.evening.view import games_for

LEFT, LAST, REPLAY = "UHq65IFi9qzda8eR", "UHNy6KikQjT-HqMb", "dxCC3qG_VvKXb23s"
HOSTS, BENS = "zs6WRDJh55MMwFznsns5LQ", "8ru3UL7M7_3Hiz13XSnU_Q.w0XYPOt2gmoByRr7d2k_tA"
EXPORTED = ["game-2026-12-31-222825-a7b459d7.json", "game-2026-12-31-222827-090829bc.json"]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "EVENING_HOURS", 10**9)
    return Path(shutil.copy(STORED / "9a1ba82" / "evening.sqlite3", tmp_path))


def test_the_evening_goes_on_with_its_screens_wins_stand_in_and_rules(path):
    with table_on(path) as (_, mia, ben):
        mia.cookies, ben.cookies = ({"cardnight-cfe87976": each} for each in (HOSTS, BENS))
        lobby = mia.get("/api/lobby").json()
        assert ([game["id"] for game in lobby["games"]], lobby["notice"]) == ([LEFT], None)
        assert ben.get("/api/lobby").json()["expected"]["id"] == LAST
        assert mia.get(f"/api/games/{REPLAY}").json()["replay"]
        again = mia.post(f"/api/games/{LAST}/again").json()
        assert dict(again["wins"]) == {"Fox": 2, "Ben": 1}
        assert [seat["stand_in"] or seat["agent"] for seat in again["seats"]] == [
            None,
            "champion",
            "greedy",
        ]
        assert ben.get(f"/api/games/{again['id']}").json()["here"] == [1]
        draft = mia.get(f"/api/setup?after={LEFT}").json()["draft"]
        own = mia.post("/api/form", json=draft).json()["rule_sets"][-1]
        assert (own["title"], own["options"]["wild"], own["in_force"], bool(own["id"])) == (
            "Our own rules",
            "J",
            True,
            True,
        )


def test_its_games_are_exported_under_the_same_names_and_say_who_stood_in(path, tmp_path):
    before = path.read_bytes()
    succeed("play", "--store", path, "--export", out := tmp_path / "out")
    assert path.read_bytes() == before
    new_dealer(path).store.check(), succeed("play", "--store", path, "--export", out)
    assert sorted(each.name for each in out.iterdir()) == EXPORTED
    bens = [step.agent for step in replay(out / EXPORTED[0]) if step.seat == 1]
    assert (bens[0], bens[-1]) == (None, "wary")


def test_a_damaged_game_is_named_and_the_others_are_brought_along(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE games SET record = replace(record, 'draw', 'drew') WHERE id = ?", [LEFT])
    dealer = new_dealer(path)
    assert "Crazy Eights with You, Fox" in games_for(state.HOST, dealer.store)["notice"]
    assert (dealer.open(LEFT), dealer.open(LAST).game.finished) == (None, True)


def test_it_opens_with_what_other_tools_add_and_with_a_bad_index(path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE notes (x); CREATE VIEW ids AS SELECT id FROM games; ANALYZE")
    content = bytearray(path.read_bytes())
    content[2 * 4096] ^= 0xFF
    (spoilt := path.with_name("spoilt.sqlite3")).write_bytes(content)
    for each in path, spoilt:
        dealer = new_dealer(each)
        assert (dealer.open(LAST).game.finished, dealer.store.secret("host")) == (True, HOSTS)
        assert (dealer.store.notice is None) == (each == path)


@pytest.mark.parametrize("name", ["0a863b2/games", "9a1ba82/games", "9a1ba82/evening"])
def test_an_earlier_store_that_cannot_be_written_is_played_from(name, tmp_path, monkeypatch):
    path, connect = Path(shutil.copy(STORED / f"{name}.sqlite3", tmp_path)), sqlite3.connect

    def reading(name, wait, **how):  # File permissions do not bind root.
        return connect(f"file:{name}?mode=ro" if name == path else name, wait, uri=True, **how)

    before, dealer = path.read_bytes(), new_dealer(path)
    key = new_dealer(Path(shutil.copy(path, tmp_path / "copy"))).store.secret("host")
    monkeypatch.setattr(sqlite3, "connect", reading)
    (listed,) = games_for(state.HOST, dealer.store)["games"]
    opened = dealer.open(listed["id"])
    next_move(opened.game), opened.keep()
    assert ("be stored in" in opened.unsaved, dealer.store.secret("host")) == (True, key)
    assert dealer.open(opened.id).game.record() == opened.game.record()
    assert path.read_bytes() == before


def test_a_game_of_version_1_with_an_impossible_move_is_damaged(tmp_path):
    path = Path(shutil.copy(STORED / "0a863b2" / "games.sqlite3", tmp_path))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            """UPDATE games SET record = replace(record, '"moves": [', '"moves": ["catch", ')"""
        )
    lobby = games_for(state.HOST, new_dealer(path).store)
    assert (lobby["games"], "Crazy Eights with Mia, Ben, Fox" in lobby["notice"]) == ([], True)
