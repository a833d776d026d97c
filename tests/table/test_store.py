"""Stored games: they come back as they were, none is lost, and a store that fails stops none."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from helpers.card_table import (
    ScriptedRoom,
    connect,
    draft,
    eights,
    maid,
    new_dealer,
    new_game,
    next_move,
    play_out,
    serving,
)
from helpers.commands import refusal, succeed
from msgspec import structs

from cardnight.agents.loading import SHIPPED_WEIGHTS
from cardnight.agents.weights_file import WEIGHTS_FILE
from cardnight.envs import replay
from cardnight.envs.records import HandOver
from cardnight.table.evening import store as store_module
from cardnight.table.evening import store_file
from cardnight.table.evening.organiser import Organiser
from cardnight.table.evening.plan import Plan
from cardnight.table.evening.start_screen import first_draft, start_screen
from cardnight.table.evening.state import HOST, StoredGame, new_id
from cardnight.table.evening.store import OvertakenError
from cardnight.table.evening.view import LISTED_GAMES, games_for, table_for

TWO = draft(None, "heuristic")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "games.sqlite3"


@pytest.fixture
def anew(path):
    return lambda: new_dealer(path)


def first_move(client, table):
    move = {"move": table["view"]["choices"][0]["move"], "version": table["view"]["version"]}
    return client.post(f"/api/games/{table['id']}/moves", json=move)


def unfinished(dealer):
    return [game.id for game in dealer.store.newest(StoredGame, "unfinished", 10_000)]


def sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    "rules", [eights(players=3, special=True, match=True, target=200), maid(tease=True)], ids=str
)
def test_a_game_comes_back_as_each_person_saw_it(anew, rules):
    def shown(opened, screen):
        table = table_for(opened, screen, [], None)
        return table | {"view": table["view"] | {"log": table["view"]["log"][-20:], "logged": 0}}

    opened = anew().add(game := new_game(rules, "random", 3, people=(0, 2)), "fast")
    opened.player_in(2).screen, was_between_rounds = "secret", False
    while not game.finished:
        next_move(game)
        if game.version % 11 == 0 or game.turn is None or was_between_rounds:
            opened.keep()
            back = anew().open(opened.id)
            assert (back.stored, back.evening) == (opened.stored, opened.evening)
            for screen in HOST, "secret":
                assert shown(back, screen) == shown(opened, screen)
        was_between_rounds = game.turn is None
    assert game.finished_rounds > 1 or rules.game.name == "old-maid"
    assert (unfinished(anew()), anew().open("no such game")) == ([], None)


def test_a_stand_in_and_the_secrets_come_back(anew):
    opened = anew().add(new_game(eights(), people=(0, 1)))
    opened.hand_over(0, "expert"), opened.keep()
    back = anew().open(opened.id).game
    assert (back.agent_in(0), back.view(0)) == ("expert", opened.game.view(0))
    assert (
        anew().store.secret("host")
        == anew().store.secret("host")
        != anew().store.secret("invitation")
    )
    assert anew().evening(opened.id).id != opened.id
    assert anew().open("host") is anew().open(opened.evening.id) is None


def test_a_stand_ins_moves_are_still_not_the_persons_after_a_restart(anew):
    opened = anew().add(game := new_game(eights(), seed=2))
    next_move(game), opened.hand_over(0, "random")
    for _ in range(8):
        game.go_on()
    opened.hand_over(0, None), play_out(game), opened.keep()
    back = anew().open(opened.id).game
    assert any(line.startswith("Your stand-in ") for line in back.view()["log"])
    assert back.view()["log"] == game.view()["log"]
    assert back.review(1).unjudged == game.review(1).unjudged


def test_a_game_keeps_its_coach_and_a_missing_agent_is_not_credited(path, anew, tmp_path):
    (run := tmp_path / "runs" / "mine").mkdir(parents=True)
    shutil.copy(SHIPPED_WEIGHTS / "crazy-eights.safetensors", run / WEIGHTS_FILE)
    dealer = new_dealer(path, Organiser(0, run.parent))
    against_mine, swapped = (dealer.deal(Plan(eights(), (None, "mine")).draft()) for _ in range(2))
    swapped.hand_over(1, "greedy"), swapped.keep()
    assert dealer.open(swapped.id).game.coach.name == "mine"

    back = anew().open(against_mine.id).game
    assert (back.coach.name, back.record().hand_overs) == (
        "champion",
        (HandOver(0, 1, "champion"),),
    )
    assert [text for *_, text in back.notices] == [
        "mine is not here, so champion plays in its place.",
        "mine is not here, so champion is the coach.",
    ]


def test_a_restarted_server_has_the_game_under_the_same_address(path, anew):
    with serving(ScriptedRoom(path)) as address, connect(address) as client:
        moved = first_move(client, client.post("/api/games", json=TWO).json()).json()
    with serving(ScriptedRoom(path)) as address, connect(address) as client:
        assert [game["id"] for game in client.get("/api/lobby").json()["games"]] == [moved["id"]]
        assert client.get(f"/api/games/{moved['id']}").json() | {"since": 0} == moved | {
            "events": []
        }
        client.post(f"/api/games/{moved['id']}/end", json={"version": 1})
    assert anew().open(moved["id"]) is None


# Many games


def copies(dealer, game, count):
    stored = dealer.add(game).stored
    many = [structs.replace(stored, id=new_id(), moved=-n) for n in range(count)]
    dealer.store.keep(*many)
    return [stored.id, *(each.id for each in many)]


def test_no_game_makes_way_and_the_order_is_that_of_play_whatever_the_clock_says(anew):
    copies(anew(), play_out(new_game(eights())), 600)
    ids, listed, skip = copies(anew(), new_game(eights()), 2 * LISTED_GAMES), [], 0
    while skip is not None:
        page = games_for(HOST, anew().store, skip)
        listed, skip = listed + [each["id"] for each in page["games"]], page["older"]
    assert (listed, len(anew().store.finished())) == (ids[::-1], 601)


def test_the_start_screen_makes_sqlite_work_no_harder_for_more_games(monkeypatch):
    def steps_with(count):
        dealer, steps = new_dealer(), []
        (
            copies(dealer, new_game(eights()), count),
            copies(dealer, play_out(new_game(eights())), count),
        )

        def counting(path):
            connection = store_file.connect(path)
            connection.thing.set_progress_handler(lambda: steps.append(1), 1)
            return connection

        with monkeypatch.context() as patch:
            patch.setattr(store_module, "connect", counting)
            games_for(HOST, dealer.store), games_for("a guest", dealer.store)
            start_screen(
                dealer, first_draft(dealer.store, Plan(eights(), (None, "random")), ""), False
            )
        return len(steps)

    assert 0 < steps_with(1000) <= steps_with(25) * 1.1


# Two tables


def test_two_tables_with_one_store_do_not_undo_each_others_moves(path, anew):
    opened = anew().add(new_game(eights()))
    slow = anew().open(opened.id)
    with serving(ScriptedRoom(path)) as address, connect(address) as client:
        table = client.get(f"/api/games/{opened.id}").json()
        play_out(opened.game), opened.keep()
        answer = first_move(client, table).json()
        assert (answer["stale"], answer["finished"]) == (True, True)
    next_move(slow.game)
    with pytest.raises(OvertakenError):
        slow.keep()
    assert slow.game.record() == opened.game.record()


@pytest.mark.parametrize("play", [next_move, play_out])
def test_ending_a_stale_copy_erases_nothing_and_loads_the_newer_game(path, anew, play):
    opened = anew().add(new_game(eights()))
    with serving(ScriptedRoom(path)) as address, connect(address) as client:
        game = f"/api/games/{opened.id}"
        client.get(game), play(opened.game), opened.keep()
        assert client.post(f"{game}/end", json={"version": 0}).status_code == 409
        assert client.get(f"{game}/record").text == opened.game.record().to_json()


def test_two_tables_both_count_their_wins_in_one_evening(anew):
    first = anew().add(play_out(new_game(eights())))
    games = [dealer.again(dealer.open(first.id)) for dealer in (anew(), anew())]
    for opened in games:
        play_out(opened.game), opened.keep()
    assert sum(count for _, count in anew().evening(first.evening.id).tally) == 3


def test_two_tables_both_go_on_storing_when_their_file_is_deleted(anew, path):
    dealers = anew(), anew()
    games, key = [each.add(new_game(eights())) for each in dealers], dealers[0].store.secret("host")
    shutil.rmtree(path.parent)
    for opened in games:
        next_move(opened.game), opened.keep()
    assert (unfinished(anew())[::-1], anew().store.secret("host")) == (
        [each.id for each in games],
        key,
    )


# A store that cannot be used


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda path: path.write_text("shopping list" * 99), "not a database"),
        (lambda path: sql(path, "CREATE TABLE games (x)"), "another program's database"),
        (
            lambda path: (new_dealer(path).store.check(), sql(path, "PRAGMA user_version = 4")),
            "has version 4",
        ),
        (lambda path: path.mkdir(), "unable to open"),
    ],
    ids=["text", "foreign", "newer", "folder"],
)
def test_a_store_that_cannot_be_used_is_named_and_left_alone(path, spoil, why):
    path.parent.mkdir()
    spoil(path)
    before, room = path.is_file() and path.read_bytes(), ScriptedRoom(path)
    with room.dealer.store.in_use(), serving(room) as address, connect(address) as client:
        table = first_move(client, client.post("/api/games", json=TWO).json()).json()
        assert (table["view"]["version"], why in table["unsaved"]) == (1, True)
        room.restart()
        assert [game["version"] for game in client.get("/api/lobby").json()["games"]] == [1]
    assert (path.is_file() and path.read_bytes(), [*path.parent.iterdir()]) == (before, [path])


def test_storing_goes_on_when_the_store_is_free_again(anew, path, monkeypatch):
    monkeypatch.setattr(store_file, "BUSY_SECONDS", 0)
    with (dealer := anew()).store.in_use():
        opened = dealer.add(new_game(eights()))
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        next_move(opened.game), opened.keep()
        assert "locked" in opened.unsaved
    opened.keep()
    assert (opened.unsaved, dealer.store.notice, anew().open(opened.id).game.version) == (
        None,
        None,
        1,
    )


@pytest.fixture
def read_only(monkeypatch, path):
    """File permissions do not bind root, so SQLite itself is told."""
    connect = sqlite3.connect

    def reading(name, wait, **how):
        return connect(f"file:{name}?mode=ro" if name == path else name, wait, uri=True, **how)

    return lambda on: monkeypatch.setattr(sqlite3, "connect", reading if on else connect)


def test_a_store_that_cannot_be_written_keeps_its_keys_or_says_so(anew, read_only, capsys):
    key = anew().store.secret("host")
    read_only(True)
    assert (anew().store.secret("host"), capsys.readouterr().err) == (key, "")
    anew().store.secret("invitation")
    assert "So the invitation key is a new one." in capsys.readouterr().err


def test_what_could_not_be_stored_is_tried_again_at_the_end_or_named(path, anew, read_only, capsys):
    store = (room := ScriptedRoom(path)).dealer.store
    with store.in_use(), serving(room) as address, connect(address) as client:
        table = client.post("/api/games", json=TWO).json()
        read_only(True)
        assert "readonly" in first_move(client, table).json()["unsaved"]
        assert client.post(f"/api/games/{table['id']}/end", json={"version": 1}).status_code == 503
    assert "The last moves of Crazy Eights with You, Fox are lost." in capsys.readouterr().err
    with store.in_use():
        read_only(False)
    assert (capsys.readouterr().err, anew().open(table["id"]).game.version) == ("", 1)


# Damage


@pytest.fixture
def backed_up(anew):
    """Two games, and the host's key, in a store whose table has closed."""
    with (dealer := anew()).store.in_use():
        games = [dealer.add(new_game(*each)) for each in ([maid(players=2), "sly"], [eights()])]
        return games, dealer.store.secret("host")


def spoil(path, at, count=12):
    content = bytearray(path.read_bytes())
    at = content.index(at) if isinstance(at, bytes) else at
    content[at : at + count] = bytes(byte ^ 0xA5 for byte in content[at : at + count])
    path.write_bytes(content)
    return bytes(content)


def test_what_other_tools_add_is_no_damage(anew, path, backed_up):
    sql(path, "CREATE TABLE notes (x); CREATE VIEW ids AS SELECT id FROM states; ANALYZE; VACUUM")
    with (dealer := anew()).store.in_use():
        assert (len(unfinished(dealer)), dealer.store.notice) == (2, None)
    sql(path, "SELECT * FROM notes, ids, sqlite_stat1")
    assert sorted(each.name for each in path.parent.iterdir()) == [path.name, f"{path.name}.backup"]


@pytest.mark.parametrize(
    "at", [0, b"card", 100, b"CREATE TABLE", 4096, 2 * 4096, 3 * 4096, b"old-maid"], ids=str
)
def test_twelve_bad_bytes_lose_no_game(anew, path, backed_up, capsys, at):
    (games, key), content = backed_up, spoil(path, at, 1 if at == b"card" else 12)
    dealer = anew()
    for opened in games:
        back = dealer.open(opened.id)
        assert (back.stored, back.evening) == (opened.stored, opened.evening)
        next_move(back.game), back.keep()
        assert back.unsaved is None
    assert (dealer.store.secret("host"), dealer.store.notice in capsys.readouterr().err) == (
        key,
        True,
    )
    assert path.with_name("games.sqlite3.damaged-1").read_bytes() == content


def test_damage_keeps_what_is_newer_than_the_backup_and_says_what_is_not(anew, path, backed_up):
    (old_maid, crazy_eights), _ = backed_up
    for opened in old_maid, crazy_eights:
        next_move(opened.game), opened.keep()
    sql(path, f"UPDATE states SET state = replace(state, 'Fox', 'Fix') WHERE id = '{old_maid.id}'")
    dealer = anew()
    assert [dealer.open(each.id).game.version for each in (old_maid, crazy_eights)] == [0, 1]
    notice = games_for(HOST, dealer.store)["notice"]
    assert (
        "1 game could be read from it. 1 game came from the backup (Old Maid with You, Fox)"
        in notice
    )
    assert time.strftime("made on %Y-") in notice


def test_no_damaged_file_is_overwritten_and_none_becomes_the_backup(anew, path, backed_up):
    dealer, contents = anew(), []
    for _ in range(2):
        dealer.store.check()
        contents.append(spoil(path, b"crazy-eights"))
        dealer.store.back_up()
        assert len(unfinished(dealer)) == 2
    assert [each.read_bytes() for each in sorted(path.parent.glob("*.damaged*"))] == contents


def test_a_store_that_is_cut_to_nothing_comes_back_and_one_with_no_backup_says_so(
    anew, path, backed_up
):
    path.write_bytes(b"")
    assert len(unfinished(anew())) == 2
    store_file.backup_of(path).unlink(), spoil(path, 4096)
    assert "It had no backup" in games_for(HOST, anew().store)["notice"]


def test_a_table_that_is_running_makes_backups(anew, path, monkeypatch):
    monkeypatch.setattr(store_module, "BACKUP_SECONDS", 0.01)
    opened = (dealer := anew()).add(new_game(eights()))
    with dealer.store.in_use():
        for _ in range(6000):
            if not store_file.backup_of(path).exists():
                time.sleep(0.01)
        assert unfinished(new_dealer(store_file.backup_of(path))) == [opened.id]


def test_the_finished_games_are_exported_once_each(anew, path, tmp_path):
    words = "play", "--store", path, "--export", (folder := tmp_path / "out" / "games")
    assert "no store of games" in refusal(*words)
    dealer, games = anew(), [new_game(rules, "random") for rules in (eights(), maid(), eights())]
    play_out(games[0]), play_out(games[1])
    first = dealer.add(games[0])
    for game in *games[1:], dealer.organiser.replay(games[0].record()):
        dealer.add(game)
    for agent in "greedy", "expert":
        assert "Wrote 2 finished games" in succeed(*words)
        first.hand_over(1, agent), first.keep()
    exported = sorted(tuple(step.action for step in replay(file)) for file in folder.iterdir())
    assert exported == sorted(game.record().moves for game in games[:2])
    assert "--terminal cannot go with --export" in refusal(*words, "--terminal")
