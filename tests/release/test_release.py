"""A seed gives the same game in every release, and stored data keeps opening."""

import gzip
import json
import pickle
import subprocess
import sys
from functools import cache

import pytest
from helpers import pins
from helpers.card_table import NO_RUNS
from helpers.pins import STORED
from stable_baselines3 import A2C

from cardnight.envs.records import load_record
from cardnight.integrations.sb3 import MovePolicy, make_vec_env
from cardnight.table.evening.organiser import Organiser

# The first is commit 8a221b6.
RELEASES = FIRST, *WITH_A_STORE = STORED / "0.1.0", STORED / "0a863b2", STORED / "9a1ba82"
PINS = {release: json.loads((release / "pins.json").read_text()) for release in RELEASES}
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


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
    again = pickle.dumps(env)
    assert pins.trace(env, name.split()[0], 150) == recorded
    assert pins.trace(pickle.loads(again), name.split()[0], 150) == recorded


@each_pin("other pickles")
def test_a_pickled_env_keeps_any_kind_of_opponent_and_its_mix(release, name, recorded):
    """`recorded` is how commit 9a1ba82 went on from the pickle, or `None` if it could not.

    `search` is fitted to each release's champion, so only its own seed fixes how it goes on.
    """
    env, (api, *kind) = pickle.loads(stored(release, "others.pickle")[name]), name.split()
    if kind == ["new"]:
        env.reset(seed=1)
    if kind == ["search"]:
        recorded = pins.trace(pickle.loads(pickle.dumps(env)), api, 20)
    assert recorded in (pins.trace(env, api, 20), None)


@each_release
def test_a_pickle_opens_before_the_package_is_imported(release):
    program = f"""
import gzip, pickle
for each in pickle.loads(gzip.open({str(release / "envs.pickle.gz")!r}).read()).values():
    pickle.loads(each)
"""
    subprocess.run([sys.executable, "-P", "-c", program], check=True)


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


def test_a_model_opens_although_its_release_ignored_some_of_its_arguments():
    """It was made as A2C(MovePolicy, ..., policy_kwargs={"units": 2, "net_arch": [3]})."""
    model = A2C.load(
        RELEASES[2] / "ignored.zip", make_vec_env("cardnight/CrazyEights-v0", menu=True)
    )
    assert isinstance(model.learn(5).policy, MovePolicy)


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


@pytest.mark.parametrize("release", WITH_A_STORE, ids=lambda release: release.name)
def test_a_stored_match_is_shown_to_the_same_cookies_and_plays_on_as_it_did(release):
    shown, record = pins.finish_stored_match(release / "games.sqlite3", **PINS[release]["store"])
    assert [(table["view"]["me"], table["view"]["round"]) for table in shown[::2]] == [
        (0, 2),
        (1, 2),
    ]
    assert [len(lobby["games"]) for lobby in shown[1::2]] == [1, 1]
    assert record | {"version": 2} == json.loads((release / "family.game.json").read_text())


@pytest.mark.parametrize("name", ["eights", "maid", "watched"])
def test_a_saved_game_opens_whole_and_plays_to_its_end(name):
    path = FIRST / f"{name}.game.json"
    record = load_record(path)
    assert len(record.moves) == len(json.loads(path.read_text())["moves"])
    replay = Organiser(0, NO_RUNS).replay(record)
    *_, last = replay.review(replay.finished_rounds).frames()
    assert last["view"]["result"]["winners"]


def test_a_changed_or_missing_field_is_noticed():
    assert_holds({"a": [1, {"c": 3}], "b": 2}, {"a": [1, {}]})
    for now in ({"a": [2]}, {"a": []}, {}):
        with pytest.raises(AssertionError):
            assert_holds(now, {"a": [1]})
