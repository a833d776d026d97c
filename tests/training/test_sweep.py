import csv
import shutil
from statistics import fmean, stdev

import pytest
from commands import TINY, refusal, succeed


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
