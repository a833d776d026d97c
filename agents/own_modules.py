"""Keeps each agent's modules apart, since two students may each have a `helper.py`.

Python caches a module by its name alone. So the modules that an agent imports from its own folders
are in that cache only while the agent's code runs.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import abspath, dirname
from pkgutil import iter_modules
from types import ModuleType

from cardnight.errors import LIBRARY_FOLDERS

_TURN = threading.RLock()  # Threads share the cache, so agents take turns with it.


class OwnModules:
    """The modules of one agent: those in its `folders`, and in any that it adds to `sys.path`."""

    def __init__(self, *folders: str) -> None:
        self.folders = [*folders]
        self._names = {each.name for each in iter_modules(folders)} - {"cardnight", "__main__"}
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def in_force(self) -> Iterator[None]:
        with _TURN:
            path, cache = sys.path[:], sys.modules
            # Libraries come first, so that a classmate's `random.py` takes nobody's place.
            if self.folders:
                sys.path[:] = sorted([*self.folders, *path], key=_is_no_library)
            homes = {name: _home(name) for name in cache.keys() & self._names}
            others = {n for n, at in homes.items() if _is_no_library(at) and at not in self.folders}
            hidden = _with_submodules(others) | {n: cache[n] for n in self._modules if n in cache}
            for name in hidden:
                del cache[name]
            cache |= self._modules
            before = cache.copy()
            try:
                yield
            finally:
                added = {*sys.path} - {*path, *self.folders}
                self.folders[:0] = [abspath(at) for at in sys.path if at in added]  # noqa: PTH100
                if len(cache) != len(before):
                    new = (name for name in cache.keys() - before if _home(name) in self.folders)
                    self._modules = _with_submodules({*self._modules, *new})
                for name in self._modules:
                    cache.pop(name, None)
                cache |= hidden
                sys.path[:] = path


def _is_no_library(folder: str) -> bool:
    return not str(folder).startswith(LIBRARY_FOLDERS)


def _home(name: str) -> str:
    """The folder that a module was imported from. A built-in one counts as a library's."""
    spec = getattr(sys.modules[name], "__spec__", None)
    places = spec and [*(spec.submodule_search_locations or ()), *[spec.origin] * spec.has_location]
    return dirname(abspath(places[0])) if places else LIBRARY_FOLDERS[0]  # noqa: PTH100, PTH120


def _with_submodules(names: set[str]) -> dict[str, ModuleType]:
    cached = sys.modules.copy() if names else {}
    return {name: each for name, each in cached.items() if name.partition(".")[0] in names}
