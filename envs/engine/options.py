"""Options declared once, as dataclass fields: checks, flags and docs all come from them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

import numpy as np

from cardnight.errors import InputError, unknown
from cardnight.validation import flag, one_of, real_number, whole_number


class Need(NamedTuple):
    """The value that another option must have before this option may differ from its default."""

    option: str
    value: object
    in_words: str


@dataclass(frozen=True)
class Spec:
    """What one option accepts.

    `kind` is bool, int, float, str, list (of any names) or set (of `choices`, where `True`
    stands for the `usual` ones, or else for all).
    """

    kind: type
    help: str
    low: float = 0
    high: float = math.inf
    choices: tuple[str, ...] = ()
    needs: Need | None = None
    usual: tuple[str, ...] = ()

    def checked(self, name: str, value: object) -> object:
        """The value in its plain form, or an error that says what is allowed."""
        if self.kind is bool:
            return flag(name, value)
        if self.kind is int:
            return whole_number(name, value, self.low, self.high)
        if self.kind is float:
            return real_number(name, value, self.low, self.high)
        if self.kind is set:
            return self._chosen(name, value)
        if self.kind is list:
            return _names(name, value, "a name or a list of names")
        if self.choices:
            return one_of(name, value, self.choices)
        if not isinstance(value, str):
            raise InputError(f"{name} must be text, not {value!r}")
        return str(value)

    def _chosen(self, name: str, value: object) -> tuple[str, ...]:
        if isinstance(value, bool | np.bool_):
            return (self.usual or self.choices) if value else ()
        names = _names(name, value, f"true, false or any of {', '.join(self.choices)}")
        given = {one_of(f"{name} rule", each, self.choices) for each in names}
        return tuple(choice for choice in self.choices if choice in given)


def _names(name: str, value: object, wanted: str) -> tuple[str, ...]:
    plain: Any = value.tolist() if isinstance(value, np.ndarray) else value
    names = [plain] if isinstance(plain, str) else plain
    is_list = isinstance(names, Collection) and not isinstance(names, Mapping)
    if not is_list or not all(isinstance(each, str) for each in names):
        raise InputError(f"{name} must be {wanted}, not {value!r}")
    return tuple(names)


def option(default: Any, kind: type, help: str, **limits: Any) -> Any:
    """Declare a field of a `Declared` dataclass. A default of `None` makes it optional."""
    return field(default=default, metadata={"spec": Spec(kind, help, **limits)})


@dataclass(frozen=True)
class Declared:
    """A frozen dataclass whose fields are validated against their `Spec` on construction."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if value is not None or each.default is not None:
                object.__setattr__(self, each.name, each.metadata["spec"].checked(each.name, value))
        for each in fields(self):
            need, is_set = each.metadata["spec"].needs, getattr(self, each.name) != each.default
            if need and is_set and getattr(self, need.option) != need.value:
                raise InputError(f"{each.name} needs {need.in_words}")

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {each.name: each.metadata["spec"] for each in fields(cls)}

    @classmethod
    def of(cls, values: Mapping[str, Any], what: str = "option") -> Self:
        for name in values:
            if name not in cls.specs():
                raise unknown(what, name, cls.specs())
        return cls(**values)

    def as_dict(self) -> dict[str, Any]:
        """The values that are set, ready for JSON or TOML, and for `of`."""
        values = {name: getattr(self, name) for name in self.specs()}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in values.items()
            if value is not None
        }

    def changed(self) -> dict[str, Any]:
        defaults = type(self)().as_dict()
        return {name: new for name, new in self.as_dict().items() if new != defaults.get(name)}


@dataclass(frozen=True)
class Options(Declared):
    """The options that every game has. Each game declares its own range of players."""

    players: int = option(2, int, "seats at the table", low=2)
    max_steps: int = option(
        5000, int, "steps after which a round is cut off, as nobody's win", low=1, high=10**9
    )

    @property
    def par(self) -> float:
        """The win rate of a player who is as good as the others."""
        return 1 / self.players

    @property
    def pure_chance(self) -> bool:
        """Whether no policy can do better or worse than another."""
        return False
