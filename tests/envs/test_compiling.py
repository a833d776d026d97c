"""What the engine imports, its disk cache, and its vector instructions."""

import os
import shutil
import subprocess
import sys
import threading
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core import event

import cardnight
from cardnight.envs.compiled import blocks
from cardnight.envs.compiled.compiling import callback, compiled, kernel
from cardnight.envs.compiled.disk_cache import waiting_for_compiler
from cardnight.envs.compiled.fingerprint import fingerprint

# A user's kernel, which reaches into two more files of theirs and into the package.
USERS_FILES = {
    "constants.py": "BONUS = 0\n",
    "scoring.py": """
import constants
from cardnight.envs.cards import suit_of
from cardnight.envs.compiled.compiling import compiled

@compiled
def score(card):
    return suit_of(card) * 1 + constants.BONUS
""",
    "probe.py": """
from cardnight.envs.compiled.compiling import kernel
from scoring import score

@kernel
def probe(card):
    return score(card)
""",
}
MEET_THE_OTHER = """
import os, time
Path(f"{os.getpid()}.ready").touch()
while len(list(Path().glob("*.ready"))) < 2:
    time.sleep(0.001)"""
RUN_PROBE = """
from pathlib import Path
from probe import probe
{meanwhile}
print(probe(30), "loaded" if probe.stats.cache_hits else "compiled")
"""


def run(code, **arguments):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, **arguments
    ).stdout


def test_the_envs_and_rule_bots_need_no_torch_and_only_a_picture_needs_pillow():
    loaded = run(
        "import sys, gymnasium, cardnight.envs\n"
        "print('cardnight.agents' in sys.modules)\n"
        "env = gymnasium.make('cardnight/CrazyEights-v0', render_mode='rgb_array')\n"
        "env.reset()\n"
        "print('PIL' in sys.modules)\n"
        "env.render()\n"
        "print(*sys.modules)"
    ).split()
    assert loaded[:2] == ["False", "False"]
    heavy = {
        "torch",
        "stable_baselines3",
        "sb3_contrib",
        "matplotlib",
        "pygame",
        "scipy.special",
        "tkinter",
    }
    assert "cardnight.agents" in loaded
    assert not heavy & set(loaded)


@pytest.fixture
def probe(tmp_path):
    """Runs a kernel in a copy of the package."""
    source, package = Path(cardnight.__file__).parent, tmp_path / "cardnight"
    shutil.copytree(source / "envs", package / "envs", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "errors.py", "migration.py", "pickling.py", "validation.py"):
        shutil.copy(source / name, package)
    for name, code in USERS_FILES.items():
        (tmp_path / name).write_text(code)
    environment = {**os.environ, "PYTHONPATH": "", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def probe(meanwhile=""):
        code = RUN_PROBE.format(meanwhile=meanwhile)
        return run(code, cwd=tmp_path, env=environment).strip()

    return probe


def edit(name, old, new):
    """Code that edits a file. Python's own cache notices only a change of size, at this speed."""
    return f"""
text = Path({name!r}).read_text("utf-8")
assert {old!r} in text
Path({name!r}).write_text(text.replace({old!r}, {new!r}), "utf-8")"""


def test_only_an_edit_to_compiled_code_or_its_constants_compiles_again_wherever_it_is(probe):
    """Each edit comes after the imports: the old code must not be filed as the new."""
    wording, cards = "cardnight/envs/crazy_eights/wording.py", "cardnight/envs/cards.py"
    sentences = (
        edit(cards, '"""\n', 'More."""\n')
        + edit(wording, "Name a suit.", "Pick one.")
        + edit("probe.py", "@kernel", "# Hi\n@kernel")
    )
    with ThreadPoolExecutor(2) as threads:  # Of two that need it at once, only one compiles it.
        both = threads.map(probe, [MEET_THE_OTHER, MEET_THE_OTHER + sentences])
    assert sorted(both) == ["2 compiled", "2 loaded"]
    assert probe(edit(cards, "card // RANKS", "card // RANKS + 100")) == "2 loaded"
    assert probe(edit("scoring.py", "* 1 +", "* 10 +")) == "102 compiled"
    assert probe(edit("constants.py", "= 0", "= 33")) == "1020 compiled"
    assert probe() == "1053 compiled"


@pytest.mark.parametrize("setting", ["OPT", "BOUNDSCHECK"])
def test_slow_code_is_not_kept_for_when_its_setting_has_gone(monkeypatch, setting):
    usual = fingerprint(edit, ())
    monkeypatch.setattr(numba.config, setting, 1 - bool(getattr(numba.config, setting)))
    assert fingerprint(edit, ()) != usual


class Pair(NamedTuple):
    first: int
    second: int = 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        (np.zeros(2000), np.eye(1, 2000, 1000)[0]),
        (np.dtype([("a", "i1"), ("b", "i1")]), np.dtype([("b", "i1"), ("a", "i1")])),
        (Pair(1), Pair(1, 2)),
        (Pair, namedtuple("Pair", "first second", defaults=[5], module=__name__)),
        (compiled(lambda x: x + 1), compiled(lambda x: x + 2)),
        (compiled(lambda x=1: x), compiled(lambda x=2: x)),
        (numba.njit(lambda x: x + 1), numba.njit(lambda x: x - 1)),
    ],
)
def test_whatever_a_kernel_captures_is_in_its_fingerprint(one, other):
    def using(value):
        return fingerprint(lambda: value, ())

    assert using(one) == using(one) != using(other)


def test_a_function_is_compiled_once_for_all_its_callers_and_constants(tmp_path, monkeypatch):
    @compiled
    def scaled(number, factor=1):
        return number * factor

    def with_constants(number):
        return scaled(number, 2) + scaled(3, factor=number) + scaled(number)

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    with event.install_recorder("numba:run_pass") as passes:
        assert kernel(with_constants)(5) == 30
        assert callback(lambda n: scaled(n, n), numba.int64(numba.int64), "").ctypes(4) == 16
    lowered = [each.data["name"] for _, each in passes.buffer if each.is_start]
    assert sum("native_lowering" in name and ".scaled]" in name for name in lowered) == 1


def test_a_thread_counts_as_waiting_while_its_kernel_compiles_and_no_longer(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    waiting = []

    class Listener(event.Listener):
        def on_start(self, _):
            waiting.append(waiting_for_compiler())

        on_end = on_start

    with event.install_listener("numba:compile", Listener()):
        assert kernel(lambda number: number + 1)(1) == 2
    assert (waiting[0], waiting_for_compiler()) == ([threading.current_thread()], [])


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_cache_is_made_anew(tmp_path, monkeypatch, suffix, kept):
    def double(number):
        return 2 * number

    def loaded():
        as_kernel = kernel(double)
        as_callback = callback(double, numba.int64(numba.int64), "callback")
        assert as_kernel(21) == as_callback.ctypes(21) == 42
        return len(as_kernel.stats.cache_hits) + as_callback.cache_hits

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert loaded() == 0
    for file in tmp_path.rglob(f"*.{suffix}"):
        file.write_bytes(file.read_bytes()[:kept])
    assert (loaded(), loaded()) == (0, 2)


def test_numba_without_compiling_is_refused_by_name():
    command = [sys.executable, "-m", "cardnight.evaluate"]
    done = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True)
    assert done.stderr.startswith(b"error: ")
    assert done.stderr.strip().endswith(b"unset NUMBA_DISABLE_JIT")


def test_each_block_does_compiled_what_it_says_in_numpy():
    fields = [("rows", (8, 4)), ("run", (53,)), ("marks", (61,)), ("a", ()), ("b", ()), ("c", ())]

    def use_all(numbers, floats, seat, players, items):
        source, to = numbers[0], floats[0]
        blocks.copy(to.run, source.run, 50)
        blocks.copy_fields(to, source, "a", 2)
        blocks.mark(to.marks, items, 14)
        blocks.mark(source.marks, items, 61)
        blocks.lower_above(source.run, seat, 13)
        blocks.clear(source.rows[seat])
        found = blocks.above(to.run, seat, 53), blocks.above(to.run[3:], 5, 13)
        sets, copies = (items, items >> 3, 0, found[0]), (items >> 9, items >> 9 & found[0])
        many = blocks.odds(sets, copies, players, (found[1], items >> 1, 0, -1))
        return found, many, blocks.odds(sets, copies, seat, (items >> 2,))

    def outcome(function, *arguments):
        numbers, floats = (
            np.zeros(1, [(name, kind, shape) for name, shape in fields]).view(np.recarray)
            for kind in (np.int8, np.float32)
        )
        bytes_ = numbers.view(np.int8)
        bytes_[:] = np.random.default_rng(0).integers(0, 12, len(bytes_))
        floats.view(np.float32)[:] = -1
        return function(numbers, floats, *arguments), numbers.tobytes(), floats.tobytes()

    twins = numba.njit(use_all)
    for players in range(2, 9):
        for seat in range(players):
            arguments = seat, players, 0x1234_5678_9ABC_DEF1 >> seat
            assert outcome(twins, *arguments) == outcome(use_all, *arguments)


def test_the_blocks_also_compile_for_a_cpu_without_wide_vectors():
    check = test_each_block_does_compiled_what_it_says_in_numpy.__name__
    code = f"import runpy; runpy.run_path({__file__!r})[{check!r}](); print('agreed')"
    assert run(code, env={**os.environ, "NUMBA_CPU_NAME": "generic"}).strip() == "agreed"


def test_a_block_refuses_an_array_with_gaps():
    with pytest.raises(numba.TypingError):
        numba.njit(lambda array: blocks.clear(array[::2]))(np.ones(4))
