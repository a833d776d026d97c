"""A pickle or a model names only public classes, so the inside of the package is free to change."""

import base64
import json
import pickle
import zipfile

import gymnasium
import pytest
from helpers import opponents, pins
from helpers.commands import TINY, succeed
from helpers.pickles import private_names_in
from sb3_contrib import MaskablePPO, RecurrentPPO

from cardnight.agents import load_agent, sample_worlds
from cardnight.envs import crazy_eights_v0
from cardnight.errors import InputError
from cardnight.integrations.sb3 import CardVecEnv, MovePolicy, make_vec_env
from cardnight.pickling import blank

ID = "cardnight/CrazyEights-v0"


def assert_public_and_alike(env, api):
    pins.trace(env, api, 3)
    pickled = pickle.dumps(env)
    assert private_names_in(pickled) == set()
    assert pins.trace(pickle.loads(pickled), api, 20) == pins.trace(env, api, 20)


@pytest.mark.parametrize("api", pins.APIS)
def test_every_api(api):
    options = {"powers": "Q=skip", "special": True, "history": 4, "skip_forced": True}
    options |= {"mix": [{"random_rules": True}]} if api in ("vector", "batch") else {}
    assert_public_and_alike(pins.started(api, crazy_eights_v0, options), api)


def test_sampled_worlds():
    (env := crazy_eights_v0.env()).reset(seed=0)
    assert_public_and_alike(sample_worlds(env, env.last()[0], 3, seed=0), "batch")


def a_file(folder):
    (folder / "bot.py").write_text("def act(observation): return '1'")
    return f"{folder / 'bot.py'}:act"


OPPONENTS = {
    "bot": lambda _: "expert",
    "network": lambda _: "generalist",
    "search": lambda _: load_agent("search:0.002", crazy_eights_v0.env()).repeatable(),
    "memory": lambda _: "helpers.opponents:Counting",
    "subclass": lambda _: opponents.Subclass("mine", crazy_eights_v0.GAME, 0),
    "file": a_file,
    "model": lambda _: MaskablePPO(MovePolicy, make_vec_env(ID), policy_kwargs={"units": 2}).policy,
    "recurrent": lambda _: RecurrentPPO("MlpLstmPolicy", make_vec_env(ID, menu=True)).policy,
}


@pytest.mark.parametrize("make", OPPONENTS.values(), ids=OPPONENTS)
def test_every_kind_of_opponent(make, tmp_path):
    env = gymnasium.make_vec(ID, 2, opponents=make(tmp_path))
    env.reset(seed=0)
    assert_public_and_alike(env, "vector")


class Noted(CardVecEnv):
    def __init__(self, note):
        super().__init__("old-maid", 2)
        self._note = note


def test_a_users_subclass_keeps_its_class_and_its_attributes():
    (envs := Noted("mine")).reset()
    assert_public_and_alike(envs, "sb3")
    assert pickle.loads(pickle.dumps(envs))._note == "mine"


def test_a_runs_model(tmp_path):
    succeed("train", *TINY, "--steps", 1, "--rules", "mau-mau", "--out", tmp_path)
    data = json.loads(zipfile.ZipFile(tmp_path / "model.zip").read("data"))
    parts = [each for each in data.values() if isinstance(each, dict) and ":serialized:" in each]
    assert data["policy_class"] in parts
    for part in parts:
        assert private_names_in(base64.b64decode(part[":serialized:"])) == set()


def test_a_private_name_is_noticed():
    assert private_names_in(pickle.dumps(crazy_eights_v0.VIEW))


def test_a_newer_pickle_is_refused():
    with pytest.raises(InputError, match="upgrade cardnight"):
        blank("aec", 2)
