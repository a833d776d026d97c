"""Builds the package and installs it outside the checkout, as a user would."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    add = parser.getgroup("installing").addoption
    add("--from-git", action="store_true", help="install from a git URL, not from the wheel")
    add("--python", default=sys.executable, help="the Python to install into")
    add("--lowest", action="store_true", help="take the lowest versions in requirements/")
    add("--venv", type=Path, help="keep the environment here, and reuse its libraries")


def call(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="session")
def source_files():
    """What git would commit, so that no build leftovers can stand in for a missing file."""
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="session")
def checkout(source_files, tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for name in source_files:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    call("git", "init", cwd=copy)
    call("git", "add", ".", cwd=copy)
    author = "-c", "user.name=cardnight", "-c", "user.email=", "-c", "commit.gpgsign=false"
    call("git", *author, "commit", "-m", "Copy the checkout", cwd=copy)
    return copy


@pytest.fixture(scope="session")
def wheel(checkout, tmp_path_factory):
    """Built from the source archive, which is thereby checked too."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--outdir", folder, checkout, cwd=folder)
    return next(folder.glob("*.whl"))


def link_libraries(target):
    """Lend it the libraries that a plain install needs, and no others, to spare unpacking torch."""
    wanted, needed = [("cardnight", "")], set()
    for name, extra in wanted:  # The list grows.
        for each in map(Requirement, metadata.requires(name) or []):
            if each.name not in needed and (
                not each.marker or each.marker.evaluate({"extra": extra})
            ):
                needed.add(each.name)
                wanted += [(each.name, more) for more in ("", *each.extras)]
    tops = {file.parts[0] for name in needed for file in metadata.files(name)}
    for top in tops - {"..", "__pycache__"}:
        (target / top).symlink_to(Path(sysconfig.get_path("purelib"), top))


@pytest.fixture(scope="session")
def scripts(request, checkout, wheel, tmp_path_factory):
    """The folder with `python` and the commands, in an environment that has only cardnight."""
    option = request.config.option
    venv = (option.venv or tmp_path_factory.mktemp("venv")).resolve()
    folder = venv / ("Scripts" if sys.platform == "win32" else "bin")
    pip = sys.executable, "-m", "pip", "--python", folder / "python"
    call(option.python, "-m", "venv", "--without-pip", venv)
    is_a_trial = option.venv or option.lowest or option.from_git or option.python != sys.executable
    if not is_a_trial and sys.platform != "win32":  # There a link needs special rights.
        link_libraries(Path(sysconfig.get_path("purelib", "venv", {"base": venv})))
    call(*pip, "uninstall", "--yes", "cardnight", cwd=venv)
    versions = ["-c", ROOT / "constraints.txt"]
    if option.lowest:
        listed = (file.read_text("utf-8").splitlines() for file in ROOT.glob("requirements/*.txt"))
        versions = [
            line.replace(">=", "==") for lines in listed for line in lines if line[0] != "#"
        ]
    source = f"git+{checkout.as_uri()}" if option.from_git else wheel
    call(*pip, "install", source, *versions, cwd=venv)
    yield folder
    if not option.venv:
        shutil.rmtree(venv)  # It is large, and pytest keeps its last few folders.


@pytest.fixture(scope="session")
def envs_only(checkout, tmp_path_factory):
    """As `scripts`, after the manual's commands for the envs without torch."""
    venv = tmp_path_factory.mktemp("envs-only")
    folder = venv / ("Scripts" if sys.platform == "win32" else "bin")
    call(sys.executable, "-m", "venv", "--without-pip", venv)
    section = (ROOT / "docs/installing.md").read_text("utf-8").partition("## Without torch")[2]
    for line in section.split("```")[1].splitlines()[1:]:
        _, *words = line.replace("/path/to/cardnight", checkout.as_posix()).split()
        pip = sys.executable, "-m", "pip", "--python", folder / "python"
        call(*pip, *words, "-c", ROOT / "constraints.txt", cwd=venv)
    yield folder
    shutil.rmtree(venv)
