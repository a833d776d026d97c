"""No signal, kill, damage or second process costs a run what it has learned."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers.commands import TINY, before_each_update, refusal, run, succeed

from cardnight import storage
from cardnight.evaluation import matches
from cardnight.training import curve, trainer
from cardnight.training.run_folder import Checkpoint

pytestmark = pytest.mark.usefixtures("empty_folder")

RELEASED = Path(__file__).with_name("stored") / "crazy-eights-1"


def files_in(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_run(tmp_path, monkeypatch, number):
    def interrupt(model):
        if model.num_timesteps == 2048:
            signal.raise_signal(number)

    with monkeypatch.context() as patch:
        before_each_update(patch, interrupt)
        stopped = run("train", *TINY, "--steps", 2560, "--out", "a")
    assert (stopped.code, "--resume a" in stopped.out) == (128 + number, True)
    assert Checkpoint.load(tmp_path / "a").schedule.steps == 1536
    assert "Trained on 2,560" in succeed("train", "--resume", "a")


def test_a_run_keeps_others_out_until_it_is_killed_and_then_resumes(tmp_path):
    program = (
        "from cardnight import train; from cardnight.training import trainer; "
        "trainer.SECONDS_BETWEEN_CHECKPOINTS = 0; train.main()"
    )
    words = [*map(str, TINY), "--steps", "100000000", "--out", "a"]
    with subprocess.Popen([sys.executable, "-c", program, *words]) as process:
        try:
            while not (tmp_path / "a/run.json").exists() or not steps_saved(tmp_path / "a"):
                assert process.poll() is None
                time.sleep(0.05)
            assert "in use by another training" in refusal("train", "--resume", "a")
        finally:
            process.kill()
    saved = steps_saved(tmp_path / "a")
    assert f"from step {saved:,}" in succeed("train", "--resume", "a", "--steps", saved + 512)
    assert not list((tmp_path / "a").glob(".*"))


def steps_saved(folder):
    return Checkpoint.load(folder).schedule.steps


@pytest.mark.parametrize("file", ["checkpoint.safetensors", "events.out.tfevents"])
def test_a_full_disk_is_one_message_and_leaves_the_last_checkpoint(tmp_path, monkeypatch, file):
    opened = Path.open

    def full(path, mode="r", *more, **keys):
        return opened(
            Path("/dev/full") if file in path.name and "r" not in mode else path,
            mode,
            *more,
            **keys,
        )

    def fill(model):
        if model.num_timesteps == 1024:
            patch.setattr(Path, "open", full)

    if not Path("/dev/full").exists():
        pytest.skip("there is no device that is always full")
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        before_each_update(patch, fill)
        message = refusal("train", *TINY, "--steps", 2048, "--out", "a")
    cause, kept, way_on = message.partition("error: ")[2].splitlines()
    assert cause.startswith(f"No space left on device: a/{file}")
    assert f"of step {steps_saved(tmp_path / 'a'):,}," in kept
    assert steps_saved(tmp_path / "a") >= 512
    assert "Trained on 2,048" in succeed("train", *way_on.split()[2:])


def test_of_two_runs_that_start_together_the_second_is_refused(monkeypatch):
    words, save, second = (*TINY, "--steps", 512, "--out", "a"), Checkpoint.save, []

    def overtaken(*arguments):
        monkeypatch.setattr(Checkpoint, "save", save)
        second.append(refusal("train", *words))  # The first has written nothing yet.
        save(*arguments)

    monkeypatch.setattr(Checkpoint, "save", overtaken)
    succeed("train", *words)
    assert "in use by another training" in second[0]


@pytest.mark.parametrize("writes", range(6))
def test_a_run_that_ends_among_its_first_files_starts_again_or_resumes(monkeypatch, writes):
    words, syncs = (*TINY, "--steps", 512, "--out", "a"), iter(range(writes))
    with monkeypatch.context() as patch:
        patch.setattr(storage.os, "fsync", lambda _: next(syncs, None) is None and sys.exit(9))
        assert run("train", *words).code == 9
    Path("a/.lock").touch(), Path("a/.checkpoint.safetensors.77.part").touch()
    assert "Trained on 512" in succeed("train", *(("--resume", "a") if writes else words))


def test_a_released_run_that_has_only_its_config_resumes():
    Path("a").mkdir()
    shutil.copy(RELEASED / "config.toml", "a")
    assert "from step 0" in succeed("train", "--resume", "a", "--steps", 1)


@pytest.mark.parametrize("released", [False, True])
def test_a_damaged_checkpoint_replaces_nothing(released):
    if released:
        shutil.copytree(RELEASED, "a")
    else:
        succeed("train", *TINY, "--steps", 512, "--out", "a")
    content = (checkpoint := Path("a/checkpoint.safetensors")).read_bytes()
    checkpoint.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    before, message = files_in("a"), refusal("train", "--resume", "a")
    assert "checkpoint.safetensors is damaged" in message
    assert "--init a" in message
    assert files_in("a") == before


def test_damaged_weights_are_refused_and_then_mended_from_the_checkpoint():
    succeed("train", *TINY, "--steps", 512, "--out", "a")
    good = (weights := Path("a/agent.safetensors")).read_bytes()
    weights.write_bytes(good[:-9] + bytes([good[-9] ^ 1]) + good[-8:])
    assert "checksum" in refusal("evaluate", "a")
    succeed("train", "--resume", "a")
    assert weights.read_bytes() == good


@pytest.mark.parametrize("ruin", [1e4, float("nan")])
def test_a_run_that_diverges_says_so_and_keeps_its_last_good_checkpoint(monkeypatch, ruin):
    def too_fast(model):
        if model.num_timesteps == 1536:
            model.lr_schedule = lambda _: ruin

    with monkeypatch.context() as patch:
        patch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        before_each_update(patch, too_fast)
        message = refusal("train", *TINY, "--steps", 2048, "--out", "a")
    assert "diverged by step 1,536" in message
    assert steps_saved(Path("a")) == 1024
    assert "Trained on 2,048" in succeed("train", *message.splitlines()[-1].split()[2:])


def test_the_final_scoring_shows_progress_and_can_be_stopped_and_shortened(monkeypatch):
    play = matches.Block.__call__

    def interrupted(block):
        if block.deals.start == 4096:  # Only the final scoring is that long.
            signal.raise_signal(signal.SIGTERM)
        return play(block)

    with monkeypatch.context() as patch:
        patch.setattr(curve, "GAMES_PER_POINT", 16)
        patch.setattr(matches.Block, "__call__", interrupted)
        patch.setattr("cardnight.evaluation.console._SECONDS_BETWEEN_LINES", -1)
        stopped = run("train", *TINY, "--steps", 512, "--games", "1e9", "--out", "a")
    assert stopped.code == 128 + signal.SIGTERM
    assert "Scoring   0%  8,192 of 1,000,000,000 games" in stopped.err
    assert "of 10 new games" in succeed("train", "--resume", "a", "--games", 10)


def test_files_that_windows_cannot_replace_do_not_end_the_training(monkeypatch):
    replace, held = os.replace, {"log.csv", "config.toml", "learning_curve.png"}

    def unless_open(draft, path):
        if Path(path).name in held:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(draft, path)

    monkeypatch.setattr(os, "replace", unless_open)
    monkeypatch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(curve, "FREE_SECONDS", 1000)
    finished = run("train", *TINY, "--steps", 1024, "--out", "a")
    assert (finished.code, finished.err.count("log.csv cannot be updated")) == (0, 1)
    assert json.loads(Path("a/run.json").read_bytes())["results"]
    held.clear()
    succeed("train", "--resume", "a")
    assert len(Path("a/log.csv").read_text().splitlines()) == 4
