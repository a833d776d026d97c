"""Each agent runs its own code, although two students' modules have the same names."""

import io
import sys
from pathlib import Path

import gymnasium
import pytest
from helpers.commands import refusal, scores, succeed

from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest, Workers

HELPER = "def pick(seen): return seen['action_mask'].nonzero()[0][{}]"
HACK = "import os, sys; sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\n"
# Where the helper is, and a bot that uses it.
BOTS = {
    "at the top": ("helper.py", "import helper\ndef make(): return helper.pick"),
    "in a move": (
        "helper.py",
        "def make(): return act\ndef act(seen):\n import helper\n return helper.pick(seen)",
    ),
    "in a package": ("tools/helper.py", "from tools.helper import pick\nmake = lambda: pick"),
    "by a pickle": (
        "helper.py",
        "import pickle\nmake = lambda: pickle.loads(b'chelper\\npick\\n.')",
    ),
    "by sys.path": ("lib/helper.py", f"{HACK}import helper\ndef make(): return helper.pick"),
}


@pytest.fixture(autouse=True)
def own_imports(empty_folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])


def students(helper, bot, names=("a", "b")):
    """The first takes the first legal move, and the second the last."""
    for name, index in zip(names, (0, -1), strict=True):
        Path(name, helper).parent.mkdir(parents=True, exist_ok=True)
        Path(name, helper).write_text(HELPER.format(index))
        Path(name, "bot.py").write_text(bot)


def win_rate(one, other, games=200, **how):
    contest = Contest(crazy_eights_v0.env(), games, **how)
    return contest.versus(one, other).results[0].win_rate


def expected(games=200):
    def player(index):
        return lambda seen: seen["action_mask"].nonzero()[0][index]

    rate = win_rate(player(0), player(-1), games)
    assert rate.value != 0.5
    return rate


@pytest.mark.parametrize(("helper", "bot"), BOTS.values(), ids=BOTS)
def test_however_the_helper_is_imported(helper, bot):
    students(helper, bot)
    path = sys.path[:]
    assert win_rate("a/bot.py", "b/bot.py") == expected()
    assert not {"helper", "tools"} & sys.modules.keys()
    assert sys.path == [*path, str(Path.cwd())]


def test_in_workers_and_in_separate_processes():
    students(*BOTS["in a move"])
    assert win_rate("a/bot.py", "b/bot.py", 4100, workers=Workers(2)) == expected(4100)
    assert win_rate("a/bot.py", "b/bot.py", errors="forfeit") == expected()


def test_agents_that_are_named_as_modules():
    students(*BOTS["by sys.path"], ("student_a", "student_b"))
    assert win_rate("student_a.bot:make", "student_b.bot:make") == expected()


def test_the_programs_own_module_of_that_name_is_neither_used_nor_lost(monkeypatch):
    students(*BOTS["at the top"])
    monkeypatch.syspath_prepend("a")
    monkeypatch.setitem(sys.modules, "helper", __import__("helper"))
    mine = sys.modules["helper"]
    try:
        assert win_rate("a/bot.py", "b/bot.py") == expected()
        assert sys.modules["helper"] is mine
    finally:
        monkeypatch.undo()
        del sys.modules["helper"]


def test_a_student_without_the_helper_does_not_get_a_classmates():
    students(*BOTS["at the top"])
    Path("b/helper.py").unlink()
    assert "No module named 'helper'" in refusal("evaluate", "a/bot.py", "--vs", "b/bot.py")


def test_as_opponents_in_an_env():
    students(*BOTS["in a move"])
    env = gymnasium.make("cardnight/CrazyEights-v0", players=3, opponents=["a/bot.py", "b/bot.py"])
    seen, info = env.reset(seed=1)
    legal, seen = info["action_mask"].nonzero()[0], {"observation": seen, **info}
    assert len(legal) > 1
    assert [each.act(seen) for each in env.unwrapped._seats.seating.agents] == [legal[0], legal[-1]]


@pytest.mark.parametrize("function", ["act(seen)", "play(observation)"])
def test_a_plain_function_of_the_observation_is_an_agent(function, monkeypatch):
    Path("bot.py").write_text(f"def {function}: return '1'\ndef odd(x): return x['action_mask']")
    name = f"bot.py:{function.partition('(')[0]}"
    assert scores(name, "--vs", "random", "--games", 4)["results"][0]["games"] == 4
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n1\nquit\n"))
    assert "Your hand" in succeed("play", "--terminal", "--vs", name, "--seed", 1)
    assert "name it act" in refusal("evaluate", "bot.py:odd")


def test_a_built_in_name_may_have_capitals():
    assert load_agent("Heuristic", crazy_eights_v0.env()).name == "heuristic"
