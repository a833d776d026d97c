"""All that an earlier release had under another name, so that its programs and pickles work.

No other module knows of this one. Python's import system hands it each of the package's modules
once that has run, and it adds the old names. Module paths here leave out `cardnight.`.
"""

import sys
from collections import namedtuple
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_loader
from operator import attrgetter
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

# Each module that is gone: the one that it now is, and any others that have some of its names.
MOVED = {
    "agents.crazy_eights.counting": "envs.crazy_eights.counting",
    "agents.crazy_eights.features": "envs.crazy_eights.features",
    "agents.crazy_eights.imagining": (
        "agents.crazy_eights.determinization agents.crazy_eights.beliefs"
    ),
    "agents.features": "envs.layouts.features",
    "agents.old_maid.features": "envs.old_maid.features",
    "envs.arrays": "envs.compiled.arrays",
    "envs.bitset": "envs.compiled.bitset",
    "envs.blocks": "envs.compiled.blocks",
    "envs.compiling": "envs.compiled.compiling",
    "envs.crazy_eights.text": "envs.crazy_eights.description",
    "envs.engine.api": "envs.api",
    "envs.engine.features": "envs.layouts.features",
    "envs.engine.layout": "envs.layouts.layout",
    "envs.engine.learner_seats": "envs.seats.learner_seats",
    "envs.engine.menu": "envs.layouts.menu",
    "envs.engine.reading": "envs.language.parser envs.language.replies",
    "envs.engine.room": "envs.seats.array_pool",
    "envs.engine.seating": "envs.seats.seating",
    "envs.engine.text": "envs.in_words",
    "envs.engine.wording": "envs.language.wording",
    "envs.engine.words": "envs.language.vocabulary",
    "envs.episode": "envs.engine.episode",
    "envs.faces": "envs.api",
    "envs.game": "envs.engine.game envs.games",
    "envs.glyphs": "envs.rendering.picture",
    "envs.kernels": "envs.engine.kernels",
    "envs.layout": "envs.layouts.layout",
    "envs.lone_seats": "envs.seats.learner_seats envs.one_seat",
    "envs.luck": "envs.compiled.rng envs.engine.seeds",
    "envs.old_maid.text": "envs.old_maid.description",
    "envs.options": "envs.engine.options",
    "envs.picture": "envs.rendering.picture",
    "envs.recycling": "aliases",
    "envs.scene": "envs.rendering.scene",
    "envs.seating": "envs.seats.seating",
    "envs.tables": "envs.engine.tables",
    "envs.vector_code": "envs.compiled.vector_code",
    "evaluation.jobs": "evaluation.workers",
    "rllib": "integrations.rllib",
    "table.audience": "table.game.audience",
    "table.costs": "table.coach.costs",
    "table.crazy_eights": "table.presenters.crazy_eights",
    "table.games": "table.presenters",
    "table.games.crazy_eights": "table.presenters.crazy_eights",
    "table.games.old_maid": "table.presenters.old_maid",
    "table.games.presenter": "table.presenters.presenter",
    "table.guards": "table.web.guards",
    "table.host": "table.party.organiser",
    "table.launch": "table.web.launch",
    "table.old_maid": "table.presenters.old_maid",
    "table.onlooker": "table.presenters.onlooker",
    "table.plan": "table.party.plan",
    "table.presenter": "table.presenters.presenter",
    "table.records": "envs.records agents.labels table.presenters.onlooker",
    "table.room": "table.web.room",
    "table.screen": "table.terminal.screen",
    "table.server": "table.web.server",
    "table.sitting": "table.party.party",
    "table.store": "table.party.store table.party.store_file",
    "table.turns": "table.game.table_game",
    "table.typed": "table.terminal.typed",
    "table.words": "envs.language.vocabulary table.presenters.onlooker",
    "training.policy": "integrations.move_policy",
}
# Each module that is still there, and those that have taken over some of its names.
SPLIT = {
    "agents.agent": "envs.engine.observations",
    "agents.own": "agents.factories",
    "envs.compiled.compiling": "envs.compiled.disk_cache",
    "envs.one_seat": "envs.against_agents",
    "table.coach": "table.coach.coach table.coach.review",
    "table.game": "table.game.table_game table.presenters.crazy_eights",
    "table.terminal": "table.terminal.session",
    "table.web.server": "table.web.guards",
    "training.config": "storage",
}
# Old names and new ones, in every module that has the new one.
RENAMED = {
    "CardVecEnv": "TrainingVecEnv",
    "Described": "Encoded",
    "feature_record": "feature_dtype",
    "Guest": "ListedAgent",
    "Host": "Organiser",
    "Imagination": "Determinizer",
    "LoneSeats": "LearnerSeats",
    "LUCK": "RNG",
    "lucks": "generators",
    "Record": "Struct",
    "Room": "ArrayPool",
    "Sitting": "Party",
}
# The same for the arguments of every public function, method and class.
RENAMED_ARGUMENTS = {"host": "organiser", "luck": "rng", "records": "structs", "sitting": "party"}
# And for the attributes and methods of a class, which its pickles have under the old names too.
RENAMED_MEMBERS = {
    "Agent": {"luck": "rng"},
    "Batch": {"_luck": "_rng"},
    "Features": {"describe": "encode"},
    "Game": {"reporting_kernels": "kernels"},
    "Known": {"records": "structs"},
    "LearnerSeats": {"_room": "_pool"},
    "OpenGame": {"rematch": "now_at"},
    "Organiser": {"guests": "agents", "invite": "add_agent"},
    "Tables": {
        "records": "structs",
        "show_one": "observation_of",
        "shown": "in_api_form",
        "shown_one": "as_observation",
    },
}


def _module(path: str) -> Any:
    return import_module(f"cardnight.{path}")


def _keep_on_disk(compiler: Any, function: Callable[..., Any]) -> None:
    with suppress(RuntimeError):
        compiler._cache = import_module("numba.core.caching").FunctionCache(function)


def _write_logs(folder: Any, log: list[dict[str, float]]) -> None:
    with _module("training.dashboard").tensorboard_log(folder, log):
        _module("evaluation.spreadsheet").write_csv(folder / "log.csv", log)


def _usual(name: str, *arguments: Any) -> Any:
    """Call a function of deck.py with the deck of a table or a view that has no house rule."""
    deck = _module("envs.crazy_eights.deck")
    return getattr(deck, name)(*arguments[:-1], deck.usual_deck(arguments[-1]))


def _safe_replies(victim: Any, hand: Any, fitting: int) -> float:
    counting, replies = _module("envs.crazy_eights.counting"), fitting & ~_WILD_CARDS
    answered, every = counting.odds_of(victim, (replies & counting.answerable(hand), replies))[1]
    return float(answered / max(every, 0.01))


def _take_old_table(state: Any, structs: Any) -> None:
    rules = state.get_game().rules
    is_dealt = structs is not None
    state.structs = rules.game.converted(structs, [rules.options], True) if is_dealt else None


class _Devices(dict[int, str | None]):
    """A party's screens by seat. A change to one reaches the party."""

    def __init__(self, party: Any) -> None:
        super().__init__(party.elsewhere)
        self._party = party

    def __setitem__(self, seat: int, screen: str | None) -> None:
        super().__setitem__(seat, screen)
        _set_devices(self._party, self)


def _set_devices(party: Any, devices: dict[int, str | None]) -> None:
    for seat in party.game.people:
        party.person_in(seat).screen = devices.get(seat, "host")


_EIGHTS = sum(1 << 13 * suit + 7 for suit in range(4))
_WILD_CARDS = _EIGHTS | 1 << 52
_POINTS = [1, 2, 3, 4, 5, 6, 7, 50, 9, 10, 10, 10, 10] * 4 + [50]
# Functions that have gained a last argument, by module. If it is left out, eights are wild.
NOW_TAKE_WILD = {
    "agents.crazy_eights.baselines": "points_in_suit suit_length",
    "envs.crazy_eights.counting": (
        "answerable count_cards hidden_copies longest_suit plain_cards_of ranks_among ranks_held "
        "ruled_out suits_held unlikely"
    ),
    "envs.crazy_eights.rules": "cards_that_fit",
}
_MENU = {
    "FEATURES": "MENU.features",
    "MOVE": "MENU.move.dtype",
    "SITUATION": "MENU.situation.dtype",
}
# What nothing here uses any more, by its module or its class. Text is a path within the module.
RETIRED: dict[str, dict[str, Any]] = {
    "agents.agent": {"legal_set": "bitset.marked"},
    "agents.crazy_eights.determinization": {"WILD_CARD_POWER": -0.2},
    "agents.crazy_eights.search": {
        "EXPERT_BIAS": 0.023,
        "Playouts": namedtuple("Playouts", "agent seconds_per_decision bias"),
    },
    "agents.old_maid.tells": {"marked_positions": "bitset.marked"},
    "envs.cards": {"ACE": 0, "TWO": 1, "SEVEN": 6, "EIGHT": 7, "JACK": 10},
    "envs.crazy_eights.counting": {
        "again_cards": lambda view: _usual("extra_turn_cards", view, view),
        "safe_replies": _safe_replies,
    },
    "envs.crazy_eights.features": _MENU,
    "envs.crazy_eights.options": {"SPECIAL_RULES": "SEVEN_RULES"},
    "envs.crazy_eights.rules": {
        "CARDS_FOR_A_TWO": 2,
        "special_cards": lambda rules: _usual("power_cards", rules),
    },
    "envs.crazy_eights.table": {
        "EIGHT_SUIT": "WILD_SUIT",
        "EIGHTS": _EIGHTS,
        "POINTS": import_module("numpy").array(_POINTS),
        "TWO_PENALTY": "DRAW_PENALTY",
        "WILD_CARDS": _WILD_CARDS,
    },
    "envs.old_maid.features": _MENU,
    "envs.rendering.picture": {
        "lettering": lambda text, scale: _module("envs.picture")._ink(text, scale) > 0.5
    },
    "evaluation.statistics": {"Z": 1.9599639845400536},
    "training.run_folder": {"write_logs": _write_logs},
    "envs.compiled.disk_cache": {"keep_on_disk": _keep_on_disk},
    "envs.engine.kernels": {"ALL_LEGAL": None, "FINISHED": -1, "FULL": -3},
    "table.coach": {"CLOSE_ENOUGH": 0.6},
    "GameRecord": {
        "deal": lambda self, open_hands, seat=None: _module("table.board").Board.of(
            self, open_hands, seat
        ),
        "onlooker": lambda self, seat=None, open_hands=False: _module("table.onlooker").Onlooker.of(
            self, seat, open_hands
        ),
    },
    "LearnerSeats": {"observe": lambda self, indices: self._observe(indices, self.ended & False)},
    "Organiser": {
        "stand_in": lambda self, game, seat, label: self.hand_over(
            game, seat, self.key_of(game.rules.game, label)
        )
    },
    "Party": {"devices": property(_Devices, _set_devices)},
    "Presenter": {
        "choice": lambda self, state, action: self.wording.choice(action),
        "dealing": lambda self, state, eyes: self.tell(state, eyes, deal=True),
        "events": lambda self, before, action, after, eyes: self.tell(before, eyes, deal=False),
        "how_to_play": property(lambda self: self.wording.how_to_play),
        "refusal": lambda self, state, action: self.rules.game.why_illegal(self.table, action),
    },
    "Room": {
        "close": lambda self, opened: self.end(opened.id),
        "unfinished": lambda self: (
            _module("table.party.store").unfinished_among(self.contents()[0]).items()
        ),
    },
    "SpielState": {"records": property(lambda self: self.structs, _take_old_table)},
    "Store": {"close": lambda self: None},
    "TableGame": {
        "is_shout": lambda self, move: self.shouting.is_shout(move),
        "shouter": lambda self, move, seats: self.shouting.shouter(move, seats, self.playing),
    },
    "Tables": {"kernels": property(lambda self: self.game.kernels)},
}


def _keep_events(tables: Any) -> None:
    if tables.logs is None:
        tables.keep_events(whole_episode=True)


def _stack_layers(network: Any) -> None:
    if "_columns" in vars(network):
        network.use({name: array.T for name, array in vars(network).pop("_columns").items()})


def _add_lacking(seats: Any) -> None:
    ended = import_module("numpy").zeros(len(seats.seats), bool)
    pool = _module("envs.seats.array_pool").ArrayPool()
    for name, value in {"ended": ended, "_own_generators": {}, "_pool": pool}.items():
        vars(seats).setdefault(name, value)


# What an object that a release pickled needs, by its class, before that class takes it.
UPGRADES: dict[str, Callable[[Any], object]] = {
    "CardEnv": lambda env: _keep_events(env._tables),
    "LearnerSeats": _add_lacking,
    "Network": _stack_layers,
    "OneSeatEnv": lambda env: _keep_events(env._seats.tables),
    "Tables": lambda tables: vars(tables).setdefault(
        "rule_sets", [vars(tables).get("_first_options")]
    ),
    "Seating": lambda seating: vars(seating).setdefault("_players", {}),
}


class Recycler:
    """A batch that the first release pickled holds one. NumPy's own allocator is as fast."""

    def __init__(self, *shape: int) -> None:
        self._shape = shape

    def empty(self) -> Any:
        return import_module("numpy").empty(self._shape, "float32")


class OldPaths:
    """Python's import system asks this first, about every module."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        package, _dot, path = name.partition(".")
        if package != "cardnight" or not path:
            return None
        if path in MOVED:
            return spec_from_loader(name, self)  # type: ignore[arg-type]
        spec = PathFinder.find_spec(name, *_)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _WithOldNames(name, spec.loader.path)
        return spec

    def create_module(self, _: ModuleSpec) -> None:
        """The default will do, since it is replaced."""

    def exec_module(self, module: ModuleType) -> None:
        first, *others = MOVED[module.__name__.removeprefix("cardnight.")].split()
        _borrow_names(_module(first), others)
        sys.modules[module.__name__] = _module(first)


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        path, names = module.__name__.removeprefix("cardnight."), vars(module)
        for name, value in list(names.items()):
            if isinstance(value, FunctionType | type) and value.__module__ == module.__name__:
                _restore_class(value) if isinstance(value, type) else _restore_call(module, name)
        names |= {old: names[new] for old, new in RENAMED.items() if new in names}
        _borrow_names(module, SPLIT.get(path, "").split())
        for old, value in RETIRED.get(path, {}).items():
            names[old] = attrgetter(value)(module) if isinstance(value, str) else value
        for function in NOW_TAKE_WILD.get(path, "").split():
            _make_eights_wild(names[function])
        if "__path__" in names:
            keep_old_attributes(module.__name__)


def _make_eights_wild(function: Any) -> None:
    function.__defaults__ = (_WILD_CARDS,)
    if deck := function.__annotations__.get("deck"):
        function.__defaults__ = (deck((1 << 53) - 1, _WILD_CARDS, 0, 0, 0, 0),)


def _borrow_names(module: ModuleType, lenders: list[str]) -> None:
    for lender in map(_module, lenders):
        public = {name: value for name, value in vars(lender).items() if name[0] != "_"}
        vars(module).update(public | vars(module))


def keep_old_attributes(module: str) -> None:
    """Have `package.old` give a module that has moved, with no import."""

    def old_attribute(name: str) -> Any:
        if f"{module}.{name}".removeprefix("cardnight.") not in MOVED | SPLIT:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return import_module(f"{module}.{name}")

    vars(sys.modules[module])["__getattr__"] = old_attribute


def _restore_class(kind: Any) -> None:
    renamed, upgrade = RENAMED_MEMBERS.get(kind.__name__, {}), UPGRADES.get(kind.__name__)
    for name in list(vars(kind)):
        _restore_call(kind, name)
    for old, new in renamed.items():
        method = vars(kind).get(new)
        setattr(kind, old, method if isinstance(method, FunctionType) else _standing_for(new))
    for name, value in RETIRED.get(kind.__name__, {}).items():
        setattr(kind, name, value)
    if renamed or upgrade:
        _upgrade_pickles(kind, renamed, upgrade)


def _upgrade_pickles(kind: Any, renamed: dict[str, str], upgrade: Any) -> None:
    take_state = getattr(kind, "__setstate__", lambda *_: None)
    if not isinstance(take_state, FunctionType):  # A base class in C++ has its own kind of state.
        return

    def set_state(self: Any, state: dict[str, Any]) -> None:
        vars(self).update({renamed.get(name, name): value for name, value in state.items()})
        if upgrade:
            upgrade(self)
        take_state(self, vars(self).copy())

    kind.__setstate__ = set_state


def _standing_for(name: str) -> property:
    return property(lambda self: getattr(self, name), lambda self, new: setattr(self, name, new))


def _restore_call(owner: Any, name: str) -> None:
    function = vars(owner)[name]
    is_public = isinstance(function, FunctionType) and (name[0] != "_" or name == "__init__")
    if is_public and (restored := takes_luck(function)) is not function:
        setattr(owner, name, restored)


def takes_luck(function: F) -> F:
    """Let a function take `luck=` for its `rng`, and so for all the `RENAMED_ARGUMENTS`."""
    arguments = function.__code__.co_varnames[: function.__code__.co_argcount]
    renamed = {old: new for old, new in RENAMED_ARGUMENTS.items() if new in arguments}
    if not renamed:
        return function

    @wraps(function)  # Numba then knows it as the same function.
    def call(*given: Any, **named: Any) -> Any:
        return function(*given, **{renamed.get(name, name): named[name] for name in named})

    return cast(F, call)
