"""Programs keep working, and stored data keeps opening."""

import gzip
import importlib
import json
import pickle
import re
import subprocess
import sys
from functools import reduce
from importlib.util import find_spec

import httpx
import numpy as np
import pytest
import release_pins
from release_pins import STORED, TABLES
from table_helpers import NO_RUNS, serving

from cardnight.envs import crazy_eights_v0
from cardnight.table.host import Host
from cardnight.table.records import load_record

FIRST = STORED / "0.1.0"
PINS = json.loads((FIRST / "pins.json").read_text())

# What is said may be said better, and the coach may think again: only their types are held.
FREE = {"id", "text", "says", "prompt", "log", "label", "headline", "detail", "rules"}
FREE |= {"refused", "error", "marks"}


def unzipped(name):
    return gzip.decompress((FIRST / name).read_bytes())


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


@pytest.mark.parametrize(("name", "recorded"), PINS["traces"].items(), ids=PINS["traces"])
def test_a_seed_gives_the_same_bytes(name, recorded):
    assert release_pins.seeded_trace(name) == recorded


@pytest.mark.parametrize(("name", "recorded"), PINS["pickles"].items(), ids=PINS["pickles"])
def test_a_pickled_env_goes_on_with_its_game(name, recorded):
    env = pickle.loads(pickle.loads(unzipped("envs.pickle.gz"))[name])
    assert release_pins.trace(env, name.split()[0], 150) == recorded


@pytest.mark.parametrize(("api", "agent"), [("aec", ["player_0"]), ("gymnasium", [])])
def test_a_pickled_envs_history_begins_where_it_was_loaded(api, agent):
    env = pickle.loads(pickle.loads(unzipped("envs.pickle.gz"))[f"{api} eights-match"])
    assert env.unwrapped.history(*agent) == []
    release_pins.trace(env, api, 1)
    assert env.unwrapped.history(*agent)


def test_a_model_zip_loads_and_plays_as_it_did():
    assert release_pins.predictions(FIRST / "model.zip") == json.loads(PINS["predictions"])


def test_an_evaluation_gives_the_same_result():
    assert_holds(release_pins.evaluation(), PINS["evaluation"])


@pytest.mark.parametrize("name", TABLES)
def test_a_saved_game_opens_whole_and_plays_to_its_end(name):
    path = FIRST / f"{name}.game.json"
    record = load_record(path)
    assert len(record.moves) == len(json.loads(path.read_text())["moves"])
    replay = Host(0, NO_RUNS).replay(record)
    *_, last = replay.review(replay.finished_rounds).frames()
    assert last["view"]["result"]["winners"]


@pytest.mark.parametrize("name", TABLES)
def test_the_routes_answer_as_they_did(name):
    recorded = json.loads(unzipped("replies.json.gz"))[name]
    assert_holds(release_pins.visit(TABLES[name])[0], recorded)


def test_the_page_and_its_setup_are_served():
    with serving() as address, httpx.Client(base_url=address, trust_env=False) as client:
        linked = re.findall(r'"(/static/[^"]+)"', client.get("/").text)
        assert "/static/main.js" in linked
        assert {client.get(path).status_code for path in linked} == {200}
        setup = client.get("/api/setup").json()
    assert {"games", "chosen", "straight_to", "default_agent", "paces", "limits"} <= setup.keys()
    assert (setup["cards"]["TH"], setup["games"][1]["name"]) == ("10 of hearts", "old-maid")


@pytest.mark.parametrize(("path", "names"), PINS["modules"].items(), ids=PINS["modules"])
def test_a_module_keeps_its_path_and_its_names(path, names):
    if path == "cardnight.rllib" and find_spec("ray") is None:
        with pytest.raises(ModuleNotFoundError, match="needs RLlib"):
            importlib.import_module(path)
        return
    module = importlib.import_module(path)

    def is_missing(name):
        return reduce(lambda owner, part: getattr(owner, part, ...), name.split("."), module) is ...

    assert list(filter(is_missing, names.split())) == []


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
