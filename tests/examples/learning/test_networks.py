"""A user's own network: the slower checks, and the example."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.commands import TINY_KEYS
from helpers.examples import EXAMPLES
from helpers.networks import LAYERS, NETS, Mine

from cardnight.envs import crazy_eights_v0
from cardnight.errors import InputError
from cardnight.evaluation import Contest
from cardnight.training import train
from cardnight.training.run_folder import Checkpoint

pytestmark = pytest.mark.usefixtures("empty_folder")


def test_it_learns_to_beat_heuristic():
    keys = {"tables": 512, "batch_size": 512, "learning_rate": 0.01, "entropy": 0.02}
    made = train(network=Mine, steps=150_000, games=10_000, **keys)
    assert made.result["ci95"][0] > 0.51


@pytest.mark.parametrize(
    "rules", [{"mix": [{"players": 4, "wild": "J"}]}, {"game": "old-maid", "tease": True}]
)
def test_the_example_plays_itself_and_resumes_in_both_games(rules):
    source = EXAMPLES / "recurrent_network.py"
    assert len(source.read_text("utf-8").splitlines()) < 40
    network = runpy.run_path(source)["Recurrent"]
    keys = {"history": 4, "self_play": 0.3, "past_play": 0.3, "max_steps": 12, "steps": 512}
    train(**TINY_KEYS, **rules, **keys, network=network, out="a")
    with pytest.raises(InputError, match="Give network= the class"):
        train(resume="a", steps=1024)
    with pytest.raises(InputError, match=r"weights do not fit .*Mine"):
        train(resume="a", steps=1024, network=Mine)
    made = train(resume="a", steps=1024, network=network, quiet=True)
    state = Checkpoint.load(made.folder).state
    assert (state["adam/0/step"], made.agent.history) == (4, 4)
    assert (state["pool/0/gru.weight_ih_l0"] != state["policy/network.gru.weight_ih_l0"]).any()


def test_a_sweep_in_a_script_takes_classes_to_its_workers():
    script = f"""{NETS}
from cardnight.training import train
grid = {{"kind": [{{}}, {{"network": Mine, "history": 2}}]}}
train(**{TINY_KEYS}, grid=grid, steps=1, workers=2, out="s")
"""
    Path("study.py").write_text(script), Path("layers.py").write_text(LAYERS)
    subprocess.run([sys.executable, "study.py"], check=True)
    Path("layers.py").unlink()
    assert 'network=""__main__:Mine""' in Path("s/summary.csv").read_text()
    result = Contest(crazy_eights_v0.env(), 10).versus("sb3:s/point-2-seed-0", "random").results[0]
    assert result.games == 10
