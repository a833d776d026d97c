import csv
import shutil
from statistics import fmean, stdev

import pytest
from helpers.commands import TINY, refusal, succeed

from cardnight.errors import InputError
from cardnight.training.run_folder import locked
from cardnight.training.sweep import plan


def test_a_sweep_sums_up_its_seeds_and_skips_what_is_finished(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grid.toml").write_text("steps = 1024\n[grid]\nentropy = [0, 0.5]\n")
    words = *TINY, "--config", "grid.toml", "--out", "s", "--seeds", 1, 2
    assert "entropy=0.5" in succeed("train", *words, "--workers", 2)
    runs = list(csv.DictReader((tmp_path / "s/runs.csv").open()))
    summary = list(csv.DictReader((tmp_path / "s/summary.csv").open()))
    rates = [float(run["win_rate"]) for run in runs if run["settings"] == "entropy=0.5"]
    assert (len(runs), len(summary), summary[1]["seeds"]) == (4, 2, "2")
    assert float(summary[1]["mean"]) == pytest.approx(fmean(rates))
    assert float(summary[1]["sd"]) == pytest.approx(stdev(rates))
    assert (tmp_path / "s/summary.png").read_bytes().startswith(b"\x89PNG")

    lost, kept = (tmp_path / f"s/point-2-seed-{seed}/agent.safetensors" for seed in (1, 2))
    made_by_a_worker, written = lost.read_bytes(), kept.stat().st_mtime_ns
    for again in (words, ("--resume", "s")):
        shutil.rmtree(lost.parent)
        assert "3 finished before" in succeed("train", *again)
        assert (lost.read_bytes(), kept.stat().st_mtime_ns) == (made_by_a_worker, written)
    assert "never overwritten" in refusal("train", *words, 3)

    summary = (tmp_path / "s/summary.csv").read_bytes()
    (tmp_path / "s/summary.csv").unlink()
    assert "4 finished before" in succeed("train", "--resume", "s")
    assert (tmp_path / "s/summary.csv").read_bytes() == summary
    with locked(tmp_path / "s"):
        assert "in use by another training" in refusal("train", "--resume", "s")


def test_a_point_that_fails_is_named_and_the_others_finish(tmp_path, empty_folder):
    grid = "steps = 2048\nunits = 128\n[grid]\nlearning_rate = [1, 0.001]\n"
    (tmp_path / "grid.toml").write_text(grid)
    message = refusal("train", *TINY[:-2], "--config", "grid.toml", "--out", "s", "--workers", 1)
    assert "point-1-seed-0 (learning_rate=1) failed: training diverged" in message
    assert "1 of 2 runs failed" in message
    rows = csv.DictReader((tmp_path / "s/summary.csv").open())
    assert [row["settings"] for row in rows] == ["learning_rate=0.001"]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"entropy": [0, 11]}, r"entropy must be.*point: entropy=11"),
        ({key: [*range(100)] for key in ("tables", "rollout", "units")}, "10,000 runs.*1,000,000"),
    ],
)
def test_a_wrong_grid_is_refused_before_any_run(grid, message):
    with pytest.raises(InputError, match=message):
        plan({"grid": grid})
