"""A user's own network: the name that a config holds for it, and the class behind that name."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

from cardnight.agents.factories import (
    MODULE_FACTORY,
    file_named,
    find_factory,
    imported,
    modules_of,
)
from cardnight.errors import InputError
from cardnight.integrations.portable import Portable
from cardnight.training.wording import spelt

Networks = dict[str, Any]  # By its name in a config: a class, or another name to find it by.


def name_for(network: Any, networks: Networks) -> str:
    """Add a class or function to `networks`. A name in <brackets> cannot be imported."""
    if (torch := sys.modules.get("torch")) and isinstance(network, torch.nn.Module):
        kind = type(network).__name__
        raise InputError(f"network must be the class, {kind}, and not one {kind}(menu) of it")
    name = f"<{_in_words(network)}>"
    with suppress(AttributeError, ImportError, ValueError):
        if resolve_name(path := f"{network.__module__}:{network.__name__}") is network:
            name = path
    while networks.setdefault(name, network) is not network:
        name += "'"
    return name


def _in_words(network: Any) -> str:
    if not isinstance(network, partial):
        return str(getattr(network, "__name__", type(network).__name__))
    given = [*map(repr, network.args), *(f"{k}={v!r}" for k, v in network.keywords.items())]
    return f"{_in_words(network.func)}({', '.join(given)})"


def own_network(name: str | None, networks: Mapping[str, Any]) -> Portable | None:
    if name is None:
        return None
    if callable(network := networks.get(name, name)):
        return Portable(network)
    advice = f"Give {spelt('network')} the class, as FILE.py:Class or module:Class"
    if not MODULE_FACTORY.fullmatch(network) and file_named(network) in (None, network):
        raise InputError(f"the network {network} cannot be found by that name. {advice}")
    place = find_factory(network)
    with modules_of(place, loading=True):
        try:
            found = imported(f"the network {network}", *place[:3])
        except InputError as error:
            raise InputError(f"{error}. {advice}") from error.__cause__
        if place[3]:
            raise InputError(f"a network takes no argument, and {network} gives one. {advice}")
        return Portable(found)
