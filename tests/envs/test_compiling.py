"""What the engine imports, its disk cache, and its vector instructions."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import cardnight
from cardnight.envs.compiled import blocks
from cardnight.envs.compiled.compiling import callback, kernel

PROBE = """
from cardnight.envs.cards import suit_of
from cardnight.envs.compiled.compiling import kernel

def make():
    def suit(card):
        return suit_of(card)
    return kernel(suit)
"""
RUN_PROBE = """
from cardnight.envs import probe
{meanwhile}
suit = probe.make()
print(suit(30), "loaded" if suit.stats.cache_hits else "compiled")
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
    for name in ("__init__.py", "aliases.py", "errors.py"):
        shutil.copy(source / name, package)
    (package / "envs" / "probe.py").write_text(PROBE)
    environment = {**os.environ, "PYTHONPATH": "", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def probe(meanwhile="", **settings):
        code = RUN_PROBE.format(meanwhile=meanwhile)
        return run(code, cwd=tmp_path, env=environment | settings).strip()

    return probe


def test_the_cache_is_used_but_never_after_an_edit_in_another_file(probe):
    edit = (
        "from pathlib import Path\n"
        "cards = Path('cardnight/envs/cards.py')\n"
        "cards.write_bytes(cards.read_bytes().replace(b'card // RANKS', b'card // RANKS + 100'))"
    )
    assert probe(NUMBA_OPT="0") == "2 compiled"
    assert probe() == "2 compiled"  # Slow code is not kept for when the setting has gone.
    # A process that imported the old code must not file it under the new code's name.
    assert probe(meanwhile=edit) == "2 loaded"
    assert probe() == "102 compiled"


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
        blocks.prefetch(numbers, 5)
        blocks.copy_rotated(to.rows, source.rows, seat, players)
        blocks.copy(to.run, source.run, 50)
        blocks.copy_fields(to, source, "a", 2)
        blocks.mark(to.marks, items, 14)
        blocks.mark(source.marks, items, 61)
        blocks.lower_above(source.run, seat, 13)
        blocks.clear(source.rows[seat])

    def outcome(function, *arguments):
        numbers, floats = (
            np.zeros(1, [(name, kind, shape) for name, shape in fields]).view(np.recarray)
            for kind in (np.int8, np.float32)
        )
        bytes_ = numbers.view(np.int8)
        bytes_[:] = np.random.default_rng(0).integers(0, 12, len(bytes_))
        floats.view(np.float32)[:] = -1
        function(numbers, floats, *arguments)
        return numbers.tobytes(), floats.tobytes()

    compiled = numba.njit(use_all)
    for players in range(2, 9):
        for seat in range(players):
            arguments = seat, players, 0x1234_5678_9ABC_DEF1 >> seat
            assert outcome(compiled, *arguments) == outcome(use_all, *arguments)


def test_the_blocks_also_compile_for_a_cpu_without_wide_vectors():
    check = test_each_block_does_compiled_what_it_says_in_numpy.__name__
    code = f"import runpy; runpy.run_path({__file__!r})[{check!r}](); print('agreed')"
    assert run(code, env={**os.environ, "NUMBA_CPU_NAME": "generic"}).strip() == "agreed"


def test_a_block_refuses_an_array_with_gaps():
    with pytest.raises(numba.TypingError):
        numba.njit(lambda array: blocks.clear(array[::2]))(np.ones(4))
