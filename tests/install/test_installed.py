"""The installed package, used from a project that has its own `envs` and `agents`."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

COMPILING = "Compiling"
SCORE_BOTS = "heuristic", "--vs", "random", "--games", "2000", "--workers", "1", "--json"
USE_EVERY_FACE = """
import gymnasium, pettingzoo
from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0
from cardnight.envs import old_maid_v0

for module, name in (crazy_eights_v0, "CrazyEights"), (old_maid_v0, "OldMaid"):
    env = pettingzoo.make("aec", f"cardnight/{module.GAME.env_name}", render_mode="rgb_array")
    env.reset(seed=0)
    env.step(load_agent("champion", env).act(env.last()[0]))
    assert env.render().ndim == 3
    batch = module.batch(8, seed=0)
    batch.step(batch.masks.argmax(axis=1))
    single = gymnasium.make(f"cardnight/{name}-v0", illegal="raise")
    single.step(single.reset(seed=0)[1]["action_mask"].argmax())
    vector = gymnasium.make_vec(f"cardnight/{name}-v0", num_envs=8, illegal="raise")
    vector.step(vector.reset(seed=0)[1]["action_mask"].argmax(axis=1))
"""


class User:
    """Runs the installed commands in a project folder, on a console that knows only cp1252."""

    def __init__(self, scripts, folder):
        self.scripts, self.folder = scripts, folder
        for package in "envs", "agents", "evaluation", "training", "table":
            (folder / package).mkdir()
            (folder / package / "__init__.py").write_text("MINE = True\n")
        bot = "def make():\n    return lambda seen: int(seen['action_mask'].argmax())\n"
        (folder / "agents" / "mine.py").write_text(bot)
        unset = "PYTHONPATH", "NUMBA_CACHE_DIR", "NUMBA_BOUNDSCHECK", "XDG_CACHE_HOME"
        self.environment = {name: value for name, value in os.environ.items() if name not in unset}
        self.environment["PYTHONIOENCODING"] = "cp1252"
        self.prefix = []

    def start(self, command, *arguments):
        return subprocess.Popen(
            [*self.prefix, self.scripts / command, *arguments],
            cwd=self.folder,
            env=self.environment,
            encoding="cp1252",
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        )

    def run(self, command, *arguments, typed=""):
        """What the command printed, and its notices."""
        with self.start(command, *arguments) as process:
            try:
                printed, notices = process.communicate(typed, timeout=600)
            finally:
                process.kill()
        assert process.returncode == 0 and "Traceback" not in notices, printed + notices
        return printed, notices

    def score(self, agent, *flags):
        arguments = agent, "--vs", "random", "--games", "10000", "--json", *flags
        return json.loads(self.run("cardnight-evaluate", *arguments)[0])["results"][0]

    def package(self):
        printed, _ = self.run("python", "-c", "import cardnight; print(cardnight.__file__)")
        return Path(printed.strip()).parent


@pytest.fixture
def user(scripts, tmp_path):
    return user_of(scripts, tmp_path)


def user_of(scripts, tmp_path):
    """Any code that the checkout has compiled is lent, since it does not depend on the place."""
    user = User(scripts, tmp_path)
    package, checkout = user.package(), Path(__file__).parents[2]
    for folder in "agents", "envs":
        for file in (checkout / folder).rglob("*.nb[ic]"):
            (package / file.relative_to(checkout)).parent.mkdir(exist_ok=True)
            shutil.copy(file, package / file.relative_to(checkout))
    return user


def forget_compiled_code(package):
    for file in package.rglob("*.nb[ic]"):
        file.unlink()


@contextlib.contextmanager
def read_only(user, *folders):
    """Root may write anywhere, so it becomes an ordinary user in a namespace of its own."""
    if sys.platform == "win32":
        pytest.skip("a folder's mode does not make it read-only on Windows")
    if os.geteuid() == 0:
        if not shutil.which("unshare"):
            pytest.skip("root can write anywhere, and there is no unshare")
        user.prefix = ["unshare", "--map-user=1000", "--map-group=1000"]
    subprocess.run(["chmod", "-R", "a-w", *folders], check=True)
    try:
        yield
    finally:
        subprocess.run(["chmod", "-R", "u+w", *folders], check=True)


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install_works(user, tmp_path_factory, home_is_writable):
    package, home = user.package(), tmp_path_factory.mktemp("home")
    forget_compiled_code(package)
    user.environment["HOME"] = str(home)
    with read_only(user, package, *([] if home_is_writable else [home])):
        printed, notices = user.run("cardnight-evaluate", *SCORE_BOTS)
        assert json.loads(printed)["results"][0]["ci95"][0] > 0.5
        assert COMPILING in notices
        if home_is_writable:
            assert user.run("cardnight-evaluate", *SCORE_BOTS) == (printed, "")
    assert not list(package.rglob("*.nbi"))
    assert any(home.rglob("*.nbi")) == home_is_writable


def test_several_processes_can_compile_at_once(user):
    forget_compiled_code(user.package())
    games = ["crazy-eights", "old-maid"]

    def score(game):
        arguments = "champion", *SCORE_BOTS[1:], "--game", game
        return user.run("cardnight-evaluate", *arguments)

    with ThreadPoolExecutor(4) as threads:
        cold = list(threads.map(score, games * 2))
    warm = [score(game) for game in games]
    assert all(COMPILING in notices for _, notices in cold)
    assert not any(COMPILING in notices for _, notices in warm)
    assert [printed for printed, _ in cold] == [printed for printed, _ in warm] * 2


def test_the_package_is_the_installed_one_and_hides_none_of_the_users(user):
    assert user.package().is_relative_to(user.scripts.parent)
    mine = "import envs, agents\nassert envs.MINE and agents.MINE"
    lacks = "import importlib.util as u; assert not any(map(u.find_spec, ['httpx', 'pytest']))"
    user.run("python", "-c", lacks)
    user.run("python", "-c", f"{mine}\n{USE_EVERY_FACE}\n{mine}")


@pytest.mark.parametrize("game", [["crazy-eights"], ["old-maid", "--tease"]], ids=lambda g: g[0])
def test_a_run_can_be_trained_scored_and_played_against(user, game):
    user.run("cardnight-train", "--game", *game, "--steps", "20000", "--out", "run")
    assert user.score("run", "--report", "report.html")["game"] == game[0]
    assert "<html" in (user.folder / "report.html").read_text("utf-8")
    printed, _ = user.run("cardnight-play", "--terminal", "--vs", "run", typed="help\nquit\n")
    assert "leave the table" in printed


def test_the_libraries_check_an_env_open_a_stored_one_and_have_a_dashboard(user, checkout):
    """Each of these fails with a library that is too old, although the commands still run."""
    stored = checkout / "tests/release/stored/9a1ba82/envs.pickle.gz"
    code = f"""
import gzip, pickle, pettingzoo.test, tensorboard.default
from cardnight.envs import old_maid_v0
pettingzoo.test.api_test(old_maid_v0.env(), num_cycles=5)
print(len([*map(pickle.loads, pickle.load(gzip.open({str(stored)!r})).values())]))
"""
    assert int(user.run("python", "-c", code)[0].split()[-1]) > 0


def test_the_shipped_champion_beats_random(user):
    assert user.score("champion")["ci95"][0] > 0.55


def test_an_agent_in_the_users_own_agents_package_can_be_entered(user):
    assert user.score("agents.mine:make", "--workers", "2")["games"] == 10000


def test_the_page_is_served(user, checkout):
    static = checkout / "table" / "web" / "static"
    fetch = build_opener(ProxyHandler({})).open
    with user.start("cardnight-play", "--no-browser", "--port", "0") as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            assert fetch(address, timeout=120).read() == (static / "index.html").read_bytes()
            assert json.load(fetch(f"{address}api/setup", timeout=120))
            for file in filter(Path.is_file, static.rglob("*")):
                name = file.relative_to(static).as_posix()
                assert fetch(f"{address}static/{name}", timeout=120).read() == file.read_bytes()
        finally:
            server.kill()


def test_the_rllib_adapter_says_what_it_lacks(user):
    code = "try: import cardnight.integrations.rllib\nexcept ImportError as error: print(error)"
    assert '".[rllib]"' in user.run("python", "-c", code)[0]


WITHOUT_TORCH = """
import importlib.util, gymnasium
from cardnight.envs import crazy_eights_v0
from cardnight.agents import load_agent
from cardnight.evaluation import Contest

assert not any(map(importlib.util.find_spec, ["torch", "matplotlib", "rich"]))
batch = crazy_eights_v0.batch(2048, seed=0, menu=True, threads=2)
batch.step(load_agent("champion", batch).act_batch(batch.observations, batch.masks))
envs = gymnasium.make_vec("cardnight/CrazyEights-v0", 8, render_mode="rgb_array")
envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))
assert Contest(envs, 2000).versus("champion", "random").results[0].win_rate.low > 0.6
assert envs._repr_png_() is None
for line in [
    "envs.render()",
    "import cardnight.integrations.sb3",
    "load_agent('sb3:model.zip', envs)",
    "from cardnight.training import train",
]:
    try:
        exec(line)
    except ModuleNotFoundError as error:
        print(error)
"""


def test_the_envs_need_no_torch_and_the_rest_says_what_to_install(envs_only, tmp_path):
    user = user_of(envs_only, tmp_path)
    printed, _ = user.run("python", "-c", WITHOUT_TORCH)
    assert re.findall(r"pip install ([\w-]+)", printed) == ["pillow", "torch", "torch", "tomli-w"]
    for command in "train", "evaluate", "play":
        with user.start(f"cardnight-{command}", "--game", "old-maid") as process:
            message = process.communicate(timeout=60)[1]
        assert re.fullmatch(r".*No module named '\w+'.*pip install.*\n", message)
