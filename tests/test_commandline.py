"""Flags as people type them, printed commands, and the check that `make` begins with."""

import platform
import runpy
import sys
from pathlib import Path, PureWindowsPath

import pytest
from helpers.commands import TINY, refusal, scores, succeed

from cardnight import commandline
from cardnight.training import command
from cardnight.training.config import Config, read_toml

ROOT = Path(__file__).resolve().parents[1]


@pytest.mark.parametrize("typed", ["2500000", "2.5e6", "25E+5", "2_500_000", "2,500,000"])
def test_a_large_number_may_be_typed_in_any_usual_way(typed):
    parser = commandline.new_parser(None, command.add_arguments)
    assert repr(parser.parse_args(["--steps", typed]).steps) == "2500000"


def test_a_config_may_have_an_exponent_too(tmp_path):
    (tmp_path / "a.toml").write_text("steps = 2.5e6")
    assert repr(Config.of(read_toml(tmp_path / "a.toml")).settings.steps) == "2500000"


def test_a_tilde_is_the_home_folder_wherever_a_shell_leaves_it(tmp_path, empty_folder, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    succeed("train", *TINY, "--steps", 1, "--out=~/a")
    (tmp_path / "home/b.toml").write_text('steps = 1\ninit = "~/a"\nopponents = ["~/a"]')
    succeed("train", *TINY, "--config=~/b.toml", "--out=~/b")
    assert scores("~/b", "--games", 4, "--csv=~/c.csv")["results"]
    assert {path.name for path in tmp_path.iterdir()} == {"home"}
    assert {"a", "b", "c.csv"} <= {path.name for path in (tmp_path / "home").iterdir()}
    assert "no weights file" in refusal("evaluate", "~nobody-by-this-name/a")


def test_too_little_memory_is_one_message(empty_folder, monkeypatch):
    import torch

    monkeypatch.setattr("sb3_contrib.MaskablePPO.train", lambda _: torch.empty(2**60))
    assert "not enough memory" in refusal("train", *TINY, "--steps", 1)


def test_a_printed_command_has_the_slashes_and_quotes_of_windows(monkeypatch):
    class OnWindows(PureWindowsPath):
        cwd = classmethod(lambda cls: cls("C:/cardnight"))

    with monkeypatch.context() as patch:
        patch.setattr(commandline, "Path", OnWindows)
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "executable", r"C:\cardnight\.venv\Scripts\python.exe")
        patch.setattr(sys, "argv", ["train.py"])
        line = commandline.command_line("play", "--vs", OnWindows("runs/a"), OnWindows("R&D/b"))
    assert line == r'.venv\Scripts\python.exe play.py --vs runs\a "R&D\b"'


@pytest.mark.parametrize(
    ("python", "machine", "macos", "message"),
    [
        ((3, 10), "x86_64", "", "3.11 to 3.14"),
        ((3, 15), "x86_64", "", "3.11 to 3.14"),
        ((3, 13), "x86_64", "15.1", "Intel Macs"),
        ((3, 13), "arm64", "13.6", "needs macOS 14"),
        ((3, 14), "arm64", "14.0", None),
    ],
)
def test_make_names_what_rules_a_machine_out(monkeypatch, python, machine, macos, message):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", python)
        patch.setattr(platform, "system", lambda: "Darwin" if macos else "Linux")
        patch.setattr(platform, "machine", lambda: machine)
        patch.setattr(platform, "mac_ver", lambda: (macos,))
        try:
            said = runpy.run_path(str(ROOT / ".ci/check-machine")) and None
        except SystemExit as stop:
            said = stop.code
    assert message in said if message else said is None
