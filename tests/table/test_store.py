"""Stored games: they come back as they were, and a store that fails stops no game."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from helpers.card_table import (
    NO_RUNS,
    connect,
    eights,
    maid,
    new_game,
    next_move,
    play_out,
    serving,
)
from helpers.commands import refusal, succeed

from cardnight.agents.loading import SHIPPED_WEIGHTS
from cardnight.agents.weights_file import WEIGHTS_FILE
from cardnight.envs import replay
from cardnight.table.party import store as store_module
from cardnight.table.party.organiser import Organiser
from cardnight.table.party.party import Party, new_id
from cardnight.table.party.store import OvertakenError, Store, unfinished_among
from cardnight.table.web.room import Room

TWO = {"game": "crazy-eights", "lineup": [None, "heuristic"]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "games.sqlite3"


@pytest.fixture
def opened(path):
    """Opens the store anew, as a restart would."""
    return lambda: Store(path, Organiser(0, NO_RUNS))


def kept(store, game, **more):
    store.keep(party := Party(new_id(), game, **more))
    return party


def first_move(client, table):
    move = {"move": table["view"]["choices"][0]["move"], "version": table["view"]["version"]}
    return client.post(f"/api/games/{table['id']}/moves", json=move)


@pytest.mark.parametrize(
    "rules", [eights(players=3, special=True, match=True, target=200), maid(tease=True)], ids=str
)
def test_a_game_comes_back_as_each_person_saw_it(opened, rules):
    store, game = opened(), new_game(rules, "random", 1, people=(0, 2))
    party, was_between_rounds = kept(store, game, pace="fast", devices={2: "secret"}), False
    while not game.finished:
        next_move(game)
        if game.version % 11 == 0 or game.turn is None or was_between_rounds:
            store.keep(party)
            back = opened().load(party.id)
            assert back.about() == party.about()
            for now, then in ((back.game.view(seat), game.view(seat)) for seat in (0, 2)):
                assert now | {"log": now["log"][-20:]} == then | {"log": then["log"][-20:]}
            assert back.game.finished_rounds == game.finished_rounds
        was_between_rounds = game.turn is None
    assert game.finished_rounds > 1 or rules.game.name == "old-maid"
    assert (unfinished_among(opened().contents()[0]), opened().load("no such game")) == ({}, None)


def test_a_stand_in_and_the_secrets_come_back(opened):
    game = new_game(eights(), people=(0, 1))
    Organiser(0, NO_RUNS).hand_over(game, 0, "expert")
    back = opened().load(kept(opened(), game).id).game
    assert (back.stand_ins, back.view(0)) == ({0: "expert"}, game.view(0))
    assert opened().secret("host") == opened().secret("host") != opened().secret("invitation")


def test_a_stand_ins_moves_are_still_not_the_persons_after_a_restart(opened):
    organiser, game = Organiser(0, NO_RUNS), new_game(eights(), seed=2)
    next_move(game), organiser.hand_over(game, 0, "random")
    for _ in range(8):
        game.go_on()
    organiser.hand_over(game, 0, None)
    back = opened().load(kept(opened(), play_out(game)).id).game
    assert any(line.startswith("Your stand-in ") for line in back.view()["log"])
    assert back.view()["log"] == game.view()["log"]
    assert back.review(1).unjudged == game.review(1).unjudged


def test_a_game_keeps_its_coach_and_a_missing_agent_is_not_credited(path, opened, tmp_path):
    (run := tmp_path / "runs" / "mine").mkdir(parents=True)
    shutil.copy(SHIPPED_WEIGHTS / "crazy-eights.safetensors", run / WEIGHTS_FILE)
    store = Store(path, organiser := Organiser(0, run.parent))
    game = organiser.new_game(eights(), [None, "run:mine"])
    against_mine = kept(store, game).id
    organiser.hand_over(game, 1, "greedy")
    assert store.load(kept(store, game).id).game.coach.name == "mine"
    assert store.load(kept(store, organiser.replay(game.record())).id).game.coach.name == "champion"

    back = opened().load(against_mine).game
    assert (back.coach.name, play_out(back).record().seats[1].agent) == ("champion", "champion")
    assert [text for *_, text in back.notices] == [
        "mine is not here, so champion plays in its place.",
        "mine is not here, so champion is the coach.",
    ]


def test_a_restarted_server_has_the_game_under_the_same_address(opened):
    with serving(room=Room(store=opened())) as address, connect(address) as client:
        moved = first_move(client, client.post("/api/games", json=TWO).json()).json()
    with serving(room=Room(store=opened())) as address, connect(address) as client:
        assert [game["id"] for game in client.get("/api/lobby").json()["games"]] == [moved["id"]]
        assert client.get(f"/api/games/{moved['id']}").json() | {"since": 0} == moved | {
            "events": []
        }
        client.post(f"/api/games/{moved['id']}/leave")
    assert opened().load(moved["id"]) is None


def test_a_game_that_makes_way_in_memory_stays_in_the_store(opened):
    room = Room(1, store=opened())
    first, _ = room.add(new_game(eights())), room.add(new_game(eights(), seed=1))
    assert room.at_hand(first.id) is None
    assert room.find(first.id).game.view() == first.game.view()


def test_at_the_limit_only_finished_and_long_forgotten_games_make_way(opened, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_STORED_GAMES", 3)
    store, long_ago = opened(), time.time() - 91 * 24 * 3600
    old = kept(store, new_game(eights()), moved=long_ago)
    done, recent = kept(store, play_out(new_game(eights()))), kept(store, new_game(eights()))
    kept(store, new_game(eights()))
    assert [bool(store.load(each.id)) for each in (old, done, recent)] == [True, False, True]
    kept(store, new_game(eights()))
    assert store.load(old.id) is None
    assert "3 unfinished games, the limit" in kept(store, new_game(eights())).unsaved
    assert recent.id in unfinished_among(store.contents()[0])


def sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda path: path.write_text("shopping list" * 99), "not a database"),
        (lambda path: sql(path, "CREATE TABLE games (x)"), "another program's database"),
        (lambda path: sql(path, "PRAGMA user_version = 3"), "has version 3"),
        (lambda path: path.mkdir(), "unable to open"),
    ],
    ids=["text", "foreign", "newer", "folder"],
)
def test_a_store_that_cannot_be_used_is_named_and_left_alone(opened, path, spoil, why):
    path.parent.mkdir()
    spoil(path)
    before = path.is_file() and path.read_bytes()
    with serving(room=Room(store=opened())) as address, connect(address) as client:
        table = first_move(client, client.post("/api/games", json=TWO).json()).json()
        assert (table["view"]["version"], why in table["unsaved"]) == (1, True)
        assert len(client.get("/api/lobby").json()["games"]) == 1
    assert (path.is_file() and path.read_bytes()) == before


def test_storing_goes_on_when_the_store_is_free_again_or_has_been_deleted(
    opened, path, monkeypatch
):
    monkeypatch.setattr(store_module, "_BUSY_SECONDS", 0)
    store = opened()
    party = kept(store, new_game(eights()))
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        next_move(party.game), store.keep(party)
        assert "locked" in party.unsaved
    store.keep(party)
    assert party.unsaved is None
    shutil.rmtree(path.parent)
    store.keep(party)
    assert opened().load(party.id).game.version == 1


def test_two_tables_with_one_store_do_not_undo_each_others_moves(opened):
    party = kept(opened(), new_game(eights()))
    with serving(room=Room(store=opened())) as address, connect(address) as client:
        table = client.get(f"/api/games/{party.id}").json()
        play_out(party.game), opened().keep(party)
        assert first_move(client, table).status_code == 409
        assert client.get(f"/api/games/{party.id}").json()["finished"]
    party.revision -= 1
    with pytest.raises(OvertakenError):
        opened().keep(party)


@pytest.mark.parametrize(
    "damage",
    [
        "record = '{'",
        "record = replace(record, '\"seed\": 0', '\"seed\": 4')",
        "about = replace(about, 'seats', 'seatr')",
        "about = CAST(x'7bff7d' AS TEXT)",
        "revision = 'x'",
        "id = NULL",
    ],
)
def test_a_damaged_game_is_named_and_can_be_ended_and_the_others_play_on(opened, path, damage):
    _, sound = kept(opened(), new_game(maid(players=2), "sly")), kept(opened(), new_game(eights()))
    sql(path, f"UPDATE games SET {damage} WHERE rowid = 1")
    with serving(room=Room(store=opened())) as address, connect(address) as client:
        lobby = client.get("/api/lobby").json()
        ((game_id, title),) = lobby["damaged"].items()
        assert (title, [game["id"] for game in lobby["games"]]) == (
            "Old Maid with You, Fox",
            [sound.id],
        )
        assert "is damaged" in client.get(f"/api/games/{game_id}").json()["error"]
        client.get("/api/setup").raise_for_status()
        table = first_move(client, client.get(f"/api/games/{sound.id}").json()).json()
        assert (table["view"]["version"], table["unsaved"]) == (1, None)
        client.post(f"/api/games/{game_id}/leave").raise_for_status()
        assert client.get("/api/lobby").json()["damaged"] == {}


@pytest.mark.parametrize(
    "spot", [b"SQLite format", b"card", b"CREATE TABLE games", b"revision INT", "index"], ids=str
)
def test_a_flipped_bit_in_sqlites_own_structure_spoils_no_game(opened, path, capsys, spot):
    party, key = kept(opened(), new_game(eights())), opened().secret("host")
    content = bytearray(path.read_bytes())
    content[content.index(party.id.encode(), 8192) if spot == "index" else content.index(spot)] ^= 1
    path.write_bytes(content)
    back = opened().load(party.id)
    next_move(back.game), opened().keep(back)
    assert (back.game.version, back.unsaved, opened().secret("host")) == (1, None, key)
    assert "was damaged, and is mended" in capsys.readouterr().err
    assert path.with_name("games.sqlite3.damaged").read_bytes() == content


def test_the_one_file_is_a_whole_backup(opened, path, tmp_path):
    store = opened()
    party, key = kept(store, new_game(eights())), store.secret("host")
    shutil.copy(path, tmp_path / "backup")
    next_move(party.game), store.keep(party)
    assert list(path.parent.iterdir()) == [path]
    shutil.copy(tmp_path / "backup", path)
    assert (opened().load(party.id).game.version, opened().secret("host")) == (0, key)


def test_two_tables_both_go_on_storing_when_their_file_is_deleted(opened, path):
    stores = opened(), opened()
    parties, key = [kept(store, new_game(eights())) for store in stores], stores[0].secret("host")
    path.unlink()
    for store, party in zip(stores, parties, strict=True):
        store.keep(party)
    assert ({*unfinished_among(opened().contents()[0])}, opened().secret("host")) == (
        {p.id for p in parties},
        key,
    )


@pytest.fixture
def read_only(monkeypatch, path):
    """File permissions do not bind root, so SQLite itself is told."""
    connect = sqlite3.connect

    def reading(name, wait):
        return connect(f"file:{name}?mode=ro" if name == path else name, wait, uri=True)

    return lambda on: monkeypatch.setattr(sqlite3, "connect", reading if on else connect)


def test_a_store_that_cannot_be_written_keeps_its_keys_or_says_so(opened, read_only, capsys):
    key = opened().secret("host")
    read_only(True)
    assert (opened().secret("host"), capsys.readouterr().err) == (key, "")
    opened().secret("invitation")
    assert "So the invitation key is a new one." in capsys.readouterr().err


def test_what_could_not_be_stored_is_tried_again_at_the_end_or_named(opened, read_only):
    room = Room(store=opened())
    with serving(room=room) as address, connect(address) as client:
        table = client.post("/api/games", json=TWO).json()
        read_only(True)
        assert "readonly" in first_move(client, table).json()["unsaved"]
        assert client.post(f"/api/games/{table['id']}/leave").status_code == 503
    (lost,) = room.store_the_rest()
    assert "The last moves of Crazy Eights with You, Fox are lost." in lost.loss_in_words()
    read_only(False)
    assert (room.store_the_rest(), opened().load(table["id"]).game.version) == ([], 1)


def test_the_finished_games_are_exported_once_each(opened, path, tmp_path):
    words = "play", "--store", path, "--export", (folder := tmp_path / "out" / "games")
    assert "no store of games" in refusal(*words)
    store, games = opened(), [new_game(rules, "random") for rules in (eights(), maid(), eights())]
    for game in games[:2]:
        while not game.finished:
            next_move(game)
    for game in *games, Organiser(0, NO_RUNS).replay(games[0].record()):
        kept(store, game)
    for _ in range(2):
        assert "Wrote 2 finished games" in succeed(*words)
    exported = sorted(tuple(step.action for step in replay(file)) for file in folder.iterdir())
    assert exported == sorted(game.record().moves for game in games[:2])
    assert "--terminal cannot go with --export" in refusal(*words, "--terminal")
