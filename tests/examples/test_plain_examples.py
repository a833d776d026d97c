"""The examples that need only the plain install."""

from importlib import import_module

import pytest
from helpers.examples import EXAMPLES, assert_it_updates

from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("pettingzoo_loop.py", 200),
        ("maskable_ppo.py", 32_768),  # Its last update has a learning rate of 0.
        ("single_file_ppo.py", 16_384),
        ("self_play_ppo.py", 16_384),
    ],
)
def test_a_learner_makes_an_update(name, steps, empty_folder):
    assert_it_updates(name, steps)


def test_the_bot_beats_random():
    contest = Contest(crazy_eights_v0.env(), games=1000)
    assert contest.versus(EXAMPLES / "my_bot.py", "random").results[0].win_rate.low > 0.55


def test_the_bot_is_legal_under_every_rule(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    env = crazy_eights_v0.env(players=6, special=True, free_draw=True)
    result = Contest(env, games=120).versus("my_bot:Thrifty", ["random"]).results[0]
    assert result.win_rate.low > 1 / 6


def test_any_function_from_prompt_to_reply_plays(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    prompts = []
    reader = import_module("language_model").Reader(lambda prompt: prompts.append(prompt) or "1")
    contest = Contest(crazy_eights_v0.env(), games=4, illegal="forfeit")
    assert set(contest.versus(reader, ["random"]).forfeits.values()) == {0}
    assert all("Your legal moves" in prompt for prompt in prompts)
    assert any("player_1 plays" in prompt for prompt in prompts)


def test_a_refused_reply_is_asked_for_once_more_with_the_reason(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    reader = import_module("language_model").Reader(
        lambda prompt: "1" if "The menu has no number 99" in prompt else "99"
    )
    contest = Contest(crazy_eights_v0.env(), games=4, illegal="forfeit")
    assert set(contest.versus(reader, ["random"]).forfeits.values()) == {0}
