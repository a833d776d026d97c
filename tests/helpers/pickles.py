"""Which names a pickle depends on."""

import io
import pickle
import sys


def private_names_in(pickled):
    """The package's names that are not in their module's `__all__`, which the reference lists."""
    found = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            found.add((module, name))
            return super().find_class(module, name)

    Noting(io.BytesIO(pickled)).load()
    return {
        f"{module}.{name}"
        for module, name in found
        if module.startswith("cardnight")
        and name not in getattr(sys.modules[module], "__all__", ())
    }
