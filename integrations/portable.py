"""Pickles a user's class with its code, so that a saved model opens where the class is not."""

import io
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from cardnight.errors import LIBRARY_FOLDERS, InputError, cause_of


class Portable:
    """Stands for a class or function, and is unpickled as a copy of it."""

    def __init__(self, make: Callable[..., Any]) -> None:
        self.make, file = make, io.BytesIO()
        self.name = getattr(getattr(make, "func", make), "__name__", type(make).__name__)
        try:
            with ExitStack() as undo:
                _Pickler(file, undo).dump(make)
        except Exception as error:
            cause = cause_of(error)
            raise InputError(f"{self.name} uses what a saved model cannot hold: {cause}") from error
        self._pickled = file.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._pickled,)

    def __deepcopy__(self, _memo: object) -> "Portable":
        return self


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, undo: ExitStack) -> None:
        super().__init__(file)
        self._undo = undo

    def reducer_override(self, thing: Any) -> Any:
        home = getattr(thing, "__module__", None) if callable(thing) else None
        module = thing if isinstance(thing, ModuleType) else sys.modules.get(home or "")
        if module and _is_the_users(module):
            cloudpickle.register_pickle_by_value(module)
            self._undo.callback(cloudpickle.unregister_pickle_by_value, module)
        how = super().reducer_override(thing)
        if how is not NotImplemented and how[0].__name__ == "_make_skeleton_class":
            # With its tracking id, loading the copy would overwrite the original's methods.
            return how[0], (*how[1][:4], None, *how[1][5:]), *how[2:]
        return how


def _is_the_users(module: ModuleType) -> bool:
    """Whether it is Python code that is not installed, and not yet being pickled by value."""
    name, file = module.__name__, Path(vars(module).get("__file__") or "")
    return (
        file.suffix == ".py"
        and not (str(file).startswith(LIBRARY_FOLDERS) or "-packages" in str(file))
        and name.partition(".")[0] != "cardnight"
        and name in sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
    )
