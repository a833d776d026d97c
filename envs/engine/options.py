"""Options declared once, as dataclass fields: checks, flags and docs all come from them."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar, get_type_hints

import numpy as np

from cardnight.errors import InputError, unknown
from cardnight.pickling import Pickled
from cardnight.validation import flag, one_of, real_number, whole_number

Kind = TypeVar("Kind", bound=type)


class FrozenDict(dict[str, str]):
    """The value of a `dict` option. It is hashable, as options are, so it must not be changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))


class Need(NamedTuple):
    """What another option must be, or include, before this option may differ from its default."""

    option: str
    value: object
    in_words: str
    choice: str | None = None  # If given, only this choice has the need.

    def is_met_by(self, value: object) -> bool:
        return self.value in value if isinstance(value, tuple) else self.value == value


@dataclass(frozen=True)
class Spec:
    """What one option accepts.

    `kind` is bool, int, float, str, dict, list (of any names) or set (of `choices`, where `True`
    stands for the `usual` ones, or else for all). If there is a `read`, it does the checking.
    """

    kind: type
    help: str
    low: float = 0
    high: float = math.inf
    choices: tuple[str, ...] = ()
    needs: tuple[Need, ...] = ()
    usual: tuple[str, ...] = ()
    read: Callable[[str, object], object] | None = None
    optional: bool = False  # It is stored, and shown in an observation, only if it is changed.

    def checked(self, name: str, value: object) -> object:
        """The value in its plain form, or an error that says what is allowed."""
        if self.read:
            return self.read(name, value)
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

    def need_of(self, value: object) -> Need | None:
        return next((need for need in self.needs if need.choice in (None, value)), None)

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


def fields_from(keywords: type) -> Callable[[Kind], Kind]:
    """Make a class a dataclass, with a field for each `option` that a `TypedDict` annotates.

    A game declares its options in a `TypedDict`, since that is what editors and type checkers
    understand of `**options`.
    """

    def decorate(kind: Kind) -> Kind:
        hints = get_type_hints(keywords, include_extras=True).items()
        declared = {
            name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")
        }
        kind.__annotations__ = dict.fromkeys(declared, Any)
        for name, each in declared.items():
            setattr(kind, name, each)
        return dataclass(frozen=True)(kind)  # type: ignore[return-value]

    return decorate


@dataclass(frozen=True)
class Declared:
    """A frozen dataclass whose fields are validated against their `Spec` on construction."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if value is not None or each.default is not None:
                object.__setattr__(self, each.name, each.metadata["spec"].checked(each.name, value))
        for each in fields(self):
            value = getattr(self, each.name)
            need = each.metadata["spec"].need_of(value) if value != each.default else None
            if need and not need.is_met_by(getattr(self, need.option)):
                asked = f"{each.name} {need.choice}" if need.choice else each.name
                raise InputError(f"{asked} needs {need.in_words}")

    @classmethod
    @cache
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
        values = {
            each.name: getattr(self, each.name)
            for each in fields(self)
            if not each.metadata["spec"].optional or getattr(self, each.name) != each.default
        }
        return {name: as_json(value) for name, value in values.items() if value is not None}

    def in_full(self) -> dict[str, Any]:
        """As `as_dict`, but with every option, set or not."""
        return {each.name: as_json(getattr(self, each.name)) for each in fields(self)}

    def changed(self) -> dict[str, Any]:
        defaults = type(self)().as_dict()
        return {name: new for name, new in self.as_dict().items() if new != defaults.get(name)}


def as_json(value: object) -> object:
    if isinstance(value, FrozenDict):
        return dict(value)
    return list(value) if isinstance(value, tuple) else value


@dataclass(frozen=True)
class Options(Declared, Pickled):
    """The options that every game has. Each game declares its own range of players."""

    players: int = option(2, int, "seats at the table", low=2)
    max_steps: int = option(
        5000, int, "steps after which a round is cut off, as nobody's win", low=1, high=10**9
    )

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """A game's own options, which `fields_from` adds."""

    def __getstate__(self) -> dict[str, Any]:
        return self.as_dict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(type(self)(**state)))

    @property
    def shows_rules(self) -> bool:
        """Whether the observation has its second part, which describes the house rules."""
        return any(self.specs()[name].optional for name in self.as_dict())

    @property
    def needs_wide_bounds(self) -> bool:
        """Whether a value of the observation may reach its field's `widest`."""
        return False

    @property
    def par(self) -> float:
        """The win rate of a player who is as good as the others."""
        return 1 / self.players

    @property
    def low_scores_win(self) -> bool:
        """Whether a player's points count against them."""
        return False

    @property
    def pure_chance(self) -> bool:
        """Whether no policy can do better or worse than another."""
        return False

    @property
    def can_be_solved(self) -> bool:
        """Whether two play one round, and the order of the deck is the only chance."""
        return False
