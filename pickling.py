"""A pickle names `blank` in place of any class of ours, so that classes can move and change."""

from pkgutil import resolve_name
from typing import Any, SupportsIndex

from cardnight.errors import InputError

__all__ = ["blank"]

VERSION = 1
# Pickles hold the keys, so those must stay.
_CLASSES = {
    "aec": "envs.aec:CardEnv",
    "parallel": "envs.parallel:ParallelCardEnv",
    "gymnasium": "envs.one_seat:OneSeatEnv",
    "vector": "envs.one_seat:OneSeatVectorEnv",
    "batch": "envs.batch:Batch",
    "sb3": "integrations.vec_env:CardVecEnv",
    "rules": "envs.games:Rules",
    "crazy-eights options": "envs.crazy_eights.options:CrazyEightsOptions",
    "old-maid options": "envs.old_maid.options:OldMaidOptions",
    "bot": "agents.bots:Bot",
    "network": "agents.network:Network",
    "search": "agents.crazy_eights.search:Search",
    "own agent": "agents.own:OwnAgent",
    "program": "agents.program:Program",
    "model": "integrations.sb3_models:Model",
    "recurrent model": "integrations.sb3_models:RecurrentModel",
}
_KINDS = {f"cardnight.{path}": kind for kind, path in _CLASSES.items()}


def blank(kind: str, version: int) -> Any:
    """An empty object of this `kind`, which `pickle` then fills from data of this `version`."""
    if version > VERSION:
        raise InputError(
            f"this pickle has version {version}, and this cardnight reads up to version "
            f"{VERSION}: upgrade cardnight"
        )
    return object.__new__(resolve_name(f"cardnight.{_CLASSES[kind]}"))


class Pickled:
    """The base of the classes in `_CLASSES`. A user's subclass is pickled under its own name."""

    def __reduce_ex__(self, _protocol: SupportsIndex) -> Any:
        usual = super().__reduce_ex__(2)
        kind = _KINDS.get(f"{type(self).__module__}:{type(self).__name__}")
        return (blank, (kind, VERSION), *usual[2:]) if kind else usual
