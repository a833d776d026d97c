"""`network=`: a user's torch module gets all that the default network gets."""

import functools
import json
import shutil
import sys
import threading
from pathlib import Path

import pytest
import torch
from helpers.commands import TINY, TINY_KEYS, refusal, scores, succeed
from helpers.networks import LAYERS, NETS, Mine
from torch import nn

from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0
from cardnight.errors import InputError
from cardnight.evaluation import exploitability
from cardnight.training import train
from cardnight.training.run_folder import Checkpoint

pytestmark = pytest.mark.usefixtures("empty_folder")

WORDS = TINY[:-2]
WIDE = TINY_KEYS | {"tables": 512, "rollout": 2, "batch_size": 512, "threads": 2}


def changed(change):
    return type("Changed", (Mine,), {"changed": staticmethod(change)})


def weights(run):
    return (run.folder / "agent.safetensors").read_bytes()


@pytest.mark.parametrize("extra", [nn.Identity, nn.Dropout, nn.LazyBatchNorm1d])
def test_a_seed_gives_the_same_weights_on_two_threads(extra):
    network = functools.partial(Mine, extra=extra)
    first, second = (train(**WIDE, network=network, steps=3000, self_play=0.5) for _ in range(2))
    assert weights(first) == weights(second)


def test_two_threads_learn_what_one_learns():
    made = [train(**WIDE | {"threads": n}, network=Mine, steps=1024) for n in (1, 2)]
    one, two = (Checkpoint.load(each.folder).state for each in made)
    name = "policy/network.score.0.weight"
    assert one[name] == pytest.approx(two[name], abs=1e-4)


def test_a_small_game_is_solved_and_another_run_starts_from_it():
    made = train(**TINY_KEYS, network=Mine, rules="tiny", steps=512)
    tiny = crazy_eights_v0.env(**crazy_eights_v0.RULE_SETS["tiny"])
    assert made.curve[-1]["exploitability"] == exploitability(tiny, made.agent).exploitability
    child = train(**TINY_KEYS, network=Mine, init=made.folder, steps=1, learning_rate=0, seed=1)
    assert child.curve[-1]["exploitability"] == made.curve[-1]["exploitability"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"network": changed(lambda scores, values: (scores, values[:, None]))},
            r"scores of shape \(67, 21\) and values of shape \(67,\).*\[\(67, 21\), \(67, 1\)\]",
        ),
        ({"network": changed(lambda scores, _: scores)}, r"but it returned \(67, 21\)$"),
        ({"network": changed(lambda s, v: (s * torch.nan, v))}, "NaN or infinity in its scores"),
        ({"network": changed(lambda s, v: (s, v / 0))}, "NaN or infinity in its values"),
        ({"network": changed(lambda s, v: (s, (v * 0).sqrt()))}, "gradients that are NaN"),
        ({"network": changed(lambda s, v: (s @ v, v))}, r"\(67, 142\), \(67, 21, 50\).*raised"),
        ({"network": nn.Linear}, r"Linear\(menu\) raised TypeError"),
        ({"network": nn.Linear(1, 1)}, "must be the class, Linear"),
        ({"network": lambda menu: 3}, "must give a torch.nn.Module"),
        ({"network": functools.partial(Mine, threading.Lock())}, "saved model cannot hold"),
        ({"network": "nets.py"}, "as FILE.py:Class"),
        ({"network": "no/nets.py:Mine"}, "no Python file at no/nets.py"),
        ({"network": "torch.nn:Mine"}, "no function or class named 'Mine'"),
        ({"network": Mine, "units": 8}, "units is for the default network"),
        ({"network": Mine, "init": "champion"}, "init must be a run of that network"),
        ({"network": Mine, "history": 10_000}, "tables × rollout × history must be"),
    ],
)
def test_what_cannot_work_is_refused_before_a_folder_is_made(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        train(**keys, steps=1)
    assert not list(tmp_path.iterdir())


def test_loading_a_model_leaves_the_class_as_it_is():
    forward = Mine.forward
    load_agent(f"sb3:{train(**TINY_KEYS, network=Mine, steps=1).folder}", crazy_eights_v0.env())
    assert Mine.forward is forward


@pytest.mark.parametrize("name", ["code/nets.py:Mine", "nets:Mine"])
def test_a_model_needs_no_file_of_its_code_and_runs_only_by_consent(monkeypatch, name):
    Path("code").mkdir()
    Path("code/nets.py").write_text(NETS), Path("code/layers.py").write_text(LAYERS)
    monkeypatch.setattr(
        sys, "path", [*sys.path, *[str(Path("code").absolute())] * ("/" not in name)]
    )
    words = "--network", name, "--history", 2, "--steps", 512, "--out", "a"
    assert "--vs sb3:a/model.zip" in succeed("train", *WORDS, *words)
    succeed("train", "--resume", "a", "--steps", 1024)
    shutil.rmtree("code")
    for module in "nets", "layers":
        sys.modules.pop(module, None)
    assert "give sb3:a/model.zip" in refusal("evaluate", "a")
    row = scores("sb3:a/model.zip", "--vs", "heuristic", "--games", 64)["results"][0]
    assert row["win_rate"] == json.loads(Path("a/run.json").read_bytes())["results"][0]["win_rate"]
