"""Programs keep working, and stored data keeps opening."""

import gzip
import importlib
import json
import pickle
import re
import subprocess
import sys
from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest
from helpers import pins
from helpers.card_table import NO_RUNS, connect, eights, serving
from helpers.pins import STORED, TABLES

from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0
from cardnight.envs.records import load_record
from cardnight.table.party.organiser import Organiser

# Both releases call themselves 0.1.0. The first is commit 8a221b6.
RELEASES = FIRST, SECOND = STORED / "0.1.0", STORED / "0a863b2"
PINS = {release: json.loads((release / "pins.json").read_text()) for release in RELEASES}
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)

# What is said may be said better, and the coach may think again: only their types are held.
FREE = {"id", "text", "says", "prompt", "log", "label", "headline", "detail", "rules"}
FREE |= {"refused", "error", "marks", "summary"}


def each_pin(kind):
    rows = [(release, *pin) for release in RELEASES for pin in PINS[release].get(kind, {}).items()]
    ids = [f"{release.name} {name}" for release, name, _ in rows]
    return pytest.mark.parametrize(("release", "name", "recorded"), rows, ids=ids)


@cache
def stored(release, name):
    content = gzip.decompress((release / f"{name}.gz").read_bytes())
    return (pickle if name.endswith("pickle") else json).loads(content)


def assert_holds(now, then, where=""):
    """`now` has all that `then` had. It may have more keys."""
    if isinstance(then, dict):
        for key in then:
            assert key in now, f"{where} lacks {key}"
            if key in FREE or (key == "moves" and "text" in then):
                assert type(now[key]) is type(then[key]), f"{where}.{key}"
            elif key != "mark":
                assert_holds(now[key], then[key], f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), where


@each_pin("traces")
def test_a_seed_gives_the_same_bytes(release, name, recorded):
    assert pins.seeded_trace(name) == recorded


@each_pin("pickles")
def test_a_pickled_env_goes_on_with_its_game(release, name, recorded):
    env = pickle.loads(stored(release, "envs.pickle")[name])
    assert pins.trace(env, name.split()[0], 150) == recorded


@pytest.mark.parametrize(("api", "agent"), [("aec", ["player_0"]), ("gymnasium", [])])
def test_a_pickled_envs_history_begins_where_it_was_loaded(api, agent):
    env = pickle.loads(stored(FIRST, "envs.pickle")[f"{api} eights-match"])
    assert env.unwrapped.history(*agent) == []
    pins.trace(env, api, 1)
    assert env.unwrapped.history(*agent)


@each_release
def test_a_model_zip_loads_and_plays_as_it_did(release):
    recorded = json.loads(PINS[release]["predictions"])
    assert pins.predictions(release / "model.zip") == recorded


@each_pin("menu models")
def test_a_model_on_the_menu_knows_its_rules_and_plays_as_it_did(release, name, recorded):
    assert pins.moves_of_model(release / name) == recorded


def test_an_evaluation_gives_the_same_result():
    result = pins.evaluation()
    for release in RELEASES:
        assert_holds(result, PINS[release]["evaluation"], release.name)


@each_pin("records")
def test_a_record_of_version_2_ends_as_it_did(release, name, recorded):
    assert json.loads((release / name).read_text())["version"] == 2
    assert pins.end_of_record(release / name) == recorded


def test_a_stored_match_is_shown_to_the_same_cookies_and_plays_on_as_it_did():
    way_in = PINS[SECOND]["store"]
    shown, record = pins.finish_stored_match(SECOND / "games.sqlite3", **way_in)
    assert_holds(shown, stored(SECOND, "replies.json")["store"])
    assert [table["view"]["me"] for table in shown[::2]] == [0, 1]
    assert record == json.loads((SECOND / "family.game.json").read_text())


@pytest.mark.parametrize("name", TABLES)
def test_a_saved_game_opens_whole_and_plays_to_its_end(name):
    path = FIRST / f"{name}.game.json"
    record = load_record(path)
    assert len(record.moves) == len(json.loads(path.read_text())["moves"])
    replay = Organiser(0, NO_RUNS).replay(record)
    *_, last = replay.review(replay.finished_rounds).frames()
    assert last["view"]["result"]["winners"]


@pytest.mark.parametrize("name", TABLES)
def test_the_routes_answer_as_they_did(name):
    replies, _ = pins.visit(TABLES[name])
    for release in RELEASES:
        assert_holds(replies, stored(release, "replies.json")[name], release.name)


def test_the_page_and_its_setup_are_served():
    with serving() as address, connect(address) as client:
        linked = re.findall(r'"(/static/[^"]+)"', client.get("/").text)
        assert "/static/main.js" in linked
        assert {client.get(path).status_code for path in linked} == {200}
        setup = client.get("/api/setup").json()
    assert {"games", "chosen", "straight_to", "default_agent", "paces", "limits"} <= setup.keys()
    assert (setup["cards"]["TH"], setup["games"][1]["name"]) == ("10 of hearts", "old-maid")


@each_pin("modules")
def test_a_module_keeps_its_path_and_its_names(release, name, recorded):
    library = {"rllib": "ray", "openspiel": "pyspiel"}.get(name.rpartition(".")[2])
    if library and find_spec(library) is None:  # The checks that have the library run this too.
        with pytest.raises(ModuleNotFoundError, match=r"needs (RLlib|OpenSpiel)"):
            importlib.import_module(name)
    else:
        pins.assert_names_are_kept(name)


def test_a_changed_or_missing_field_is_noticed():
    assert_holds({"a": [1, {"text": "new"}], "b": 2}, {"a": [1, {"text": "old"}]})
    for now in ({"a": [2]}, {"a": []}, {}):
        with pytest.raises(AssertionError):
            assert_holds(now, {"a": [1]})


def test_a_moved_module_is_still_an_attribute_of_its_package():
    """In a new process, since an import of the old path sets the attribute too."""
    program = """
import cardnight.evaluation, cardnight.table
assert cardnight.envs.game.Game is type(cardnight.envs.crazy_eights_v0.GAME)
assert cardnight.evaluation.jobs.Workers is cardnight.evaluation.Workers
assert cardnight.agents.crazy_eights.imagining.Imagination and cardnight.table.game.TableGame
assert not hasattr(cardnight.envs, "never_there")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_generator_can_still_be_given_as_luck():
    from cardnight.agents.crazy_eights.imagining import Imagination
    from cardnight.envs.luck import roll

    def both(function, *arguments, **named):
        old, new = np.ones((2, 1), np.uint64)
        with np.errstate(over="ignore"):
            return function(*arguments, luck=old, **named), function(*arguments, rng=new, **named)

    batch = crazy_eights_v0.batch(1, seed=0)
    view, mask = batch.observations[0], batch.masks[0]
    assert len(set(both(roll, sides=10**9))) == 1
    old, new = (each.tables(1).describe(0) for each in both(Imagination, view, mask))
    assert old == new


def test_old_arguments_attributes_and_methods_do_what_they_did():
    from cardnight.agents.playouts import play_out
    from cardnight.table.host import Guest, Host
    from cardnight.table.plan import Plan, start_screen
    from cardnight.table.web.room import Room

    host, rules = Host(0, NO_RUNS), eights(special=True)
    assert isinstance(host.guests(rules.game)[host.invite("expert", rules)], Guest)
    assert start_screen(host=host, plan=Plan(rules, ()))["games"]
    game = host.new_game(rules, [None, "expert"])
    host.stand_in(game, 0, "greedy")
    assert (game.stand_ins, game.is_shout("call")) == ({0: "greedy"}, True)
    board = game.record().deal(open_hands=False)
    presenter, eyes, state = board.presenter, game.record().onlooker(), board.state
    assert (presenter.dealing(state, eyes), eyes) == (board.dealing(), board.eyes)
    assert presenter.refusal(state, 60) == "There is nobody to catch just now."
    assert presenter.choice(state, 57) == {"label": "draw"}
    assert board.step(move := board.legal[0]) == presenter.events(state, move, board.state, eyes)
    room = Room()
    room.close(opened := room.add(game))
    assert opened.closed

    agent, tables = load_agent("greedy", rules), crazy_eights_v0.batch(1)._tables
    moves = tables.show_one(0)["action_mask"].nonzero()[0]
    play_out(agent, records=tables.records, moves=moves, rng=agent.luck)
    assert tables.describe(0)["phase"] == "over"
    assert tables.kernels.first_illegal(tables.records, tables.all, moves) == 0


def test_what_has_come_to_ask_for_the_wild_cards_still_takes_them_to_be_eights():
    from cardnight.envs.crazy_eights import counting, rules, table

    batch = crazy_eights_v0.batch(1, seed=0, special="skip")
    view, jacks = (
        crazy_eights_v0.VIEW.read(batch.observations[0]),
        sum(1 << n for n in range(10, 52, 13)),
    )
    assert rules.cards_that_fit(0, table.JOKER) == (1 << 13) - 1 | table.WILD_CARDS
    assert (counting.again_cards(view), rules.special_cards(view)) == (jacks, jacks | 1 << 52)
    assert counting.how_many(counting.count_cards(view).unseen, table.ALL_CARDS) == 44
    assert table.POINTS[[7, 8, 52]].tolist() == [50, 9, 50]
