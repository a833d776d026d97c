"""`--init`: a run that starts from an agent."""

import pytest
from helpers.commands import refusal, succeed

from cardnight.agents import load_agent, rules_of
from cardnight.envs import crazy_eights_v0
from cardnight.training.first_weights import CRITIC_ONLY_UPDATES

SMALL = ("--tables", 32, "--rollout", 4, "--batch-size", 128, "--games", 64)
WAIT = CRITIC_ONLY_UPDATES * 32 * 4


pytestmark = pytest.mark.usefixtures("empty_folder")


def largest_change(first, second):
    env = crazy_eights_v0.env(players=3)
    before, after = (load_agent(each, env).weights for each in (first, second))
    return max(abs(after[name] - before[name]).max() for name in before)


def test_the_actor_waits_for_the_critic_and_then_moves_gently():
    rules = "--players", 3, "--special", "--vs", "expert"
    succeed("train", *SMALL, *rules, "--init", "champion", "--steps", WAIT, "--out", "a")
    assert largest_change("champion", "a") == 0
    succeed("train", "--resume", "a", "--steps", 2 * WAIT)
    assert 0 < largest_change("champion", "a") < 0.02


@pytest.mark.parametrize("init", ["a", "a/agent.safetensors"])
def test_a_run_gives_its_rules_and_its_width(init):
    succeed("train", *SMALL, "--players", 3, "--units", 16, "--steps", 128, "--out", "a")
    succeed("train", *SMALL, "--init", init, "--match", "--steps", 128, "--out", "b")
    assert largest_change("a", "b") == 0
    assert (rules_of("b").options.players, rules_of("b").options.match) == (3, True)
    assert "plays Crazy Eights, not Old Maid" in refusal(
        "train", "--init", init, "--game", "old-maid"
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["heuristic"], "must be champion, a run folder or a weights file"),
        (["champion", "--units", 16], "units must be"),
        (["runs/none"], "runs/none"),
    ],
)
def test_what_cannot_be_started_from_is_refused(words, cause, tmp_path):
    assert cause in refusal("train", "--init", *words)
    assert not list(tmp_path.iterdir())
