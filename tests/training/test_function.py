"""`train` from a script: what it returns, its callbacks, its threads and its curve."""

import csv
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers.commands import TINY, TINY_KEYS, run, succeed
from sb3_contrib import MaskablePPO
from stable_baselines3.common import callbacks
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from cardnight.envs import crazy_eights_v0
from cardnight.errors import InputError
from cardnight.evaluation import Contest
from cardnight.integrations.sb3 import MovePolicy, make_vec_env
from cardnight.training import curve, first_weights, sweep, train
from cardnight.training.config import Config
from cardnight.training.opponents import load_opponents
from cardnight.training.run_folder import Checkpoint

pytestmark = pytest.mark.usefixtures("empty_folder")


def weights(folder):
    return Path(folder, "agent.safetensors").read_bytes()


def test_the_call_makes_the_run_that_the_command_makes(capsys):
    keys = {"rules": "mau-mau", "players": np.int64(3), "steps": 1e3, "units": 16, "init": None}
    made = train(**TINY_KEYS, **keys, self_play=0.3, out="a")
    assert not capsys.readouterr().out
    words = "--rules", "mau-mau", "--players", 3, "--steps", 1000, "--self-play", 0.3
    succeed("train", *TINY, *words, "--out", "b")
    assert (made.folder, weights("a")) == (Path("a"), weights("b"))
    rows = csv.DictReader(Path("a/log.csv").read_text().splitlines())
    assert made.curve == [{k: float(v) for k, v in row.items() if v} for row in rows]
    assert made.result == json.loads(Path("a/run.json").read_bytes())["results"][0]
    env = crazy_eights_v0.env(players=3, **crazy_eights_v0.RULE_SETS["mau-mau"])
    assert train(resume=made.folder, steps=2048, quiet=True).curve[-1]["steps"] == 2048
    again = Contest(env, 64).versus(made.agent, "heuristic").results[0]
    assert again.win_rate.value == made.result["win_rate"] == made.curve[-1]["win_rate"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"stpes": 5}, "Did you mean 'steps'"),
        ({"history": 4}, "history needs a network"),
        ({"out": 3}, "out must be a path"),
        ({"callback": callbacks.CheckpointCallback}, "must be an SB3 callback"),
        ({"callback": [print]}, "must be an SB3 callback"),
        ({"workers": 2}, "workers= and ray= are for a sweep"),
        ({"resume": "a", "hand_size": 3}, "resume= keeps the saved hand_size="),
        ({"seeds": [1, 2], "workers": 2, "callback": print}, "callback runs in this process"),
    ],
)
def test_bad_input_raises_and_makes_no_folder(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        train(**keys)
    assert not list(tmp_path.iterdir())


def test_runs_on_other_threads_at_once_give_the_same_weights():
    def one(name):
        keys = TINY_KEYS | {"tables": 512, "rollout": 2, "batch_size": 512, "threads": 2}
        return weights(train(**keys, steps=3000, past_play=0.5, out=name).folder)

    with ThreadPoolExecutor(2) as threads:
        assert {*threads.map(one, "ab")} == {one("c")}


def test_the_callers_generators_and_threads_are_left_as_they_were():
    def state():
        return random.random(), np.random.random(), torch.rand(1), torch.get_num_threads()

    def seed():
        random.seed(1), np.random.seed(1), torch.manual_seed(1)

    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        _, expected, _ = seed(), state(), seed()
        train(**TINY_KEYS, steps=1)
        assert state() == expected
    finally:
        torch.set_num_threads(threads)


@pytest.mark.parametrize("frozen", [False, True])
def test_threads_find_the_gradients_that_one_thread_finds(frozen):
    envs = make_vec_env("cardnight/CrazyEights-v0", 800, seed=0, skip_forced=True)
    policy = MaskablePPO(MovePolicy, envs, n_steps=2).policy
    policy.actor.requires_grad_(not frozen)
    seen, masks, found = torch.tensor(envs.reset()), envs.action_masks(), []
    for policy._threads in 1, 3:
        policy.zero_grad()
        outputs = policy.evaluate_actions(seen, torch.tensor(masks.argmax(axis=1)), masks)
        sum((each.flatten() * torch.linspace(0, 1, 800)).mean() for each in outputs).backward()
        found.append([*outputs, *(each.grad for each in policy.parameters())])
    torch.testing.assert_close(*found)


def test_a_run_takes_the_cores_and_a_sweeps_runs_one_each(monkeypatch):
    for cores, threads in (1, 1), (2, 2), (64, 4):
        monkeypatch.setattr(first_weights, "available_cores", lambda cores=cores: cores)
        assert first_weights.new_config({}).settings.threads == threads
    assert [each.config.settings.threads for each in sweep.plan({"seeds": [1, 2]})] == [1, 1]


class Diary(callbacks.BaseCallback):
    def __init__(self, stop_at=None):
        super().__init__()
        self.stop_at, self.calls, self.losses = stop_at, [], []

    def _on_training_start(self):
        self.calls.append(("start", self.num_timesteps, self.locals["total_timesteps"]))

    def _on_step(self):
        for done, info in zip(self.locals["dones"], self.locals["infos"], strict=True):
            assert done == ("episode" in info)
        self.logger.record("mine/reward", self.locals["rewards"].mean())
        return self.num_timesteps != self.stop_at

    def _on_rollout_end(self):
        self.calls.append(self.model._current_progress_remaining)
        self.losses.append(self.logger.name_to_value.get("train/value_loss"))

    def _on_training_end(self):
        self.calls.append(("end", self.num_timesteps))


def test_a_callback_has_one_start_one_end_and_the_loggers_values():
    saver = callbacks.CheckpointCallback(16, "saved")
    train(**TINY_KEYS, steps=2048, callback=[diary := Diary(), saver], out="a")
    assert diary.calls == [("start", 0, 2048), 1, 0.75, 0.5, 0.25, ("end", 2048)]
    assert (diary.n_calls, diary.losses[0], min(diary.losses[1:]) > 0) == (32, None, True)
    tags = EventAccumulator("a").Reload().Tags()["scalars"]
    assert {"mine/reward", "rollout/ep_rew_mean", "train/approx_kl", "win_rate"} <= {*tags}
    assert MaskablePPO.load("saved/rl_model_1024_steps.zip").num_timesteps == 1024
    assert weights("a") == weights(train(**TINY_KEYS, steps=2048).folder)


def test_a_callback_stops_a_run_which_is_scored_and_can_be_resumed():
    stopped = train(**TINY_KEYS, steps=2048, callback=(diary := Diary(1088)), out="a")
    assert (diary.calls[-1], stopped.curve[-1]["steps"]) == (("end", 1088), 1024)
    assert stopped.result["games"] == 64
    assert train(resume="a", callback=(diary := Diary()), quiet=True).curve[-1]["steps"] == 2048
    assert diary.calls == [("start", 1024, 2048), 0.5, 0.25, ("end", 2048)]


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_interruption_inside_an_update_saves_the_one_before(monkeypatch, error):
    clip, calls = torch.nn.utils.clip_grad_norm_, iter(range(5))  # Two make an update.

    def interrupted(*arguments):
        if next(calls, None) is None:
            raise error
        return clip(*arguments)

    train(**TINY_KEYS, steps=4096, callback=Diary(1088), out="whole")
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", interrupted)
    with pytest.raises(error):
        train(**TINY_KEYS, steps=4096, out="a")
    np.testing.assert_equal(*(Checkpoint.load(Path(each)).state for each in ("a", "whole")))
    assert weights("a") == weights("whole")


def test_a_sweep_returns_its_runs_and_gives_each_the_callback():
    keys = {"seeds": range(2), "grid": {"units": (4, 8)}, "callback": (diary := Diary())}
    made = train(**TINY_KEYS, **keys, steps=512)
    assert [len(each.agent.weights["move.bias"]) for each in made.runs] == [4, 4, 8, 8]
    assert made.summary[1]["highest"] == max(each.result["win_rate"] for each in made.runs[2:])
    assert diary.calls == [("start", 0, 512), 1, ("end", 512)] * 4


def test_workers_do_not_run_a_script_again_that_has_no_main_guard():
    code = "from cardnight.evaluation import Workers\nprint(*Workers(2).run([int, int], 2))"
    Path("script.py").write_text(code)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("0 0\n", "")


class Clock:
    """Each reading takes a millisecond, and a curve reads it whenever the agent is to move."""

    now = 0.0

    def __call__(self):
        self.now += 0.001
        return self.now


@pytest.mark.parametrize(("rules", "count"), [({}, 26), ({"match": True, "target": 10_000}, 0)])
def test_the_curve_keeps_to_a_tenth_of_the_time(monkeypatch, rules, count):
    monkeypatch.setattr(curve, "working_time", clock := Clock())
    config = Config.of(rules | {"games": 64})
    opponents = load_opponents(config)
    measured = curve.Curve(config, opponents)
    points = [measured.point(opponents[0], seconds / 2) for seconds in range(26)]
    assert len([*filter(None, points)]) == count
    assert clock.now < curve.FREE_SECONDS + 12.5 / 10 + 0.1


def test_a_small_games_last_point_is_exact_however_short_the_time(monkeypatch):
    monkeypatch.setattr(curve, "FREE_SECONDS", -100)
    (point,) = train(**TINY_KEYS, rules="tiny", steps=1024).curve
    assert (point["steps"], 0 < point["exploitability"] < 1) == (1024, True)


def test_long_matches_are_scored_on_fewer_games():
    rules = (Config.of(each).rules for each in ({}, {"match": True, "target": 10_000}))
    usual, long = map(curve._default_games, rules)
    assert (usual, 500 <= long <= 5000) == (100_000, True)


def test_help_has_the_common_flags_before_the_games_options():
    text = run("train", "--help").out.partition("\n\n")[2]
    flags = "--out", "--steps", "--vs", "--network", "--seeds", "--entropy", "--players"
    assert sorted(flags, key=text.index) == [*flags]
