"""Both games as OpenSpiel games. Importing this registers them."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, partialmethod
from typing import Any

import numpy as np
import pyspiel

from cardnight.agents.roster import ROSTERS
from cardnight.envs.cards import SUITS
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine import events
from cardnight.envs.engine.episode import PLAYING
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import ILLEGAL, PAID
from cardnight.envs.engine.seeds import Purpose
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import GAMES, Rules
from cardnight.envs.reader import Reader
from cardnight.errors import InputError

# A game that can be solved begins with a chance node for each card of the deck, from the top.
# Any other begins with one for each byte of the seed that fixes all its shuffles.
_SEED_BYTES = 6
_ANY_BYTE = [(byte, 1 / 256) for byte in range(256)]
_MOST_POINTS_REWARD = 10_000.0
# With no reshuffle a card is taken, kept, played, passed on, and named or paid for only once.
_EVENTS_PER_CARD, _EVENTS_PER_CALL = 8, 3


def _short_name(game: Game) -> str:
    return f"cardnight_{game.name.replace('-', '_')}"


def _parameters(game: Game, values: Mapping[str, Any]) -> dict[str, Any]:
    """OpenSpiel's parameters have no sets or `None`: each special rule is a flag, and 0 is None.

    In a game's name, OpenSpiel splits at "=" and takes digits for a number. So powers are written
    as "Q:skip", and text that is all digits ends in a space.
    """
    parameters: dict[str, Any] = {}
    for name, spec in game.options.specs().items():
        value = values[name]
        if spec.kind is set:
            parameters |= {name: False, **{choice: choice in value for choice in spec.choices}}
        elif spec.kind is dict:
            parameters[name] = " ".join(f"{key}:{each}" for key, each in value.items()) or "none"
        else:
            padded = f"{value} " if spec.kind is str and value.isdigit() else value
            parameters[name] = 0 if value is None else padded
    return parameters


def _rules(game: Game, parameters: Mapping[str, Any]) -> Rules:
    values = {}
    for name, spec in game.options.specs().items():
        value = parameters[name]
        if spec.kind is set:
            value = value or [choice for choice in spec.choices if parameters[choice]]
        values[name] = None if value == 0 and spec.needs and spec.kind is int else value
    return Rules(game, game.options_from(values))


def _defaults(game: Game) -> dict[str, Any]:
    return _parameters(game, vars(game.options()))


def _game_type(game: Game, can_be_solved: bool = False) -> Any:
    kind, players = pyspiel.GameType, game.options.specs()["players"]
    return kind(
        short_name=_short_name(game),
        long_name=f"cardnight {game.title}",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=int(players.high),
        min_num_players=int(players.low),
        provides_information_state_string=True,
        provides_information_state_tensor=can_be_solved,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_defaults(game),
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, game: Game, parameters: Mapping[str, Any] | None = None) -> None:
        self.rules = _rules(game, _defaults(game) | dict(parameters or {}))
        options = self.rules.options
        most = _MOST_POINTS_REWARD if getattr(options, "reward", "") == "points" else 1.0
        rounds = options.players * getattr(options, "points_to_win", 0) or 1
        info = pyspiel.GameInfo(
            num_distinct_actions=game.actions,
            max_chance_outcomes=len(
                game.card_names(options) if options.can_be_solved else _ANY_BYTE
            ),
            num_players=options.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=min(options.max_steps * rounds, most_events(self.rules)),
        )
        plain, specs = _parameters(game, vars(options)), game.options.specs()
        given = {
            name: plain[name] if name in specs and specs[name].read else value
            for name, value in (parameters or {}).items()
        }
        super().__init__(_game_type(game, options.can_be_solved), info, given)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.rules,)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return len(_deck(self.rules)) or _SEED_BYTES

    def information_state_tensor_shape(self) -> list[int]:
        _require_a_tensor(self.rules)
        return super().information_state_tensor_shape()  # type: ignore[no-any-return]

    def information_state_tensor_size(self) -> int:
        return int(np.prod(self.information_state_tensor_shape()))

    def make_py_observer(self, kind: Any = None, _parameters: Any = None) -> "_Observer":
        if not isinstance(kind, pyspiel.IIGObservationType):
            return _Observer(self.rules)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise InputError(
                "the only observers are those of one player: "
                "public_info=True and private_info=PrivateInfoType.SINGLE_PLAYER"
            )
        return _InformationState(self.rules) if kind.perfect_recall else _Observer(self.rules)

    def imagine(self, observation: Mapping[str, Any], seat: int, seed: int) -> "SpielState":
        """A determinization of `observation`, which is that of `seat`, the seat to act."""
        rng = np.array([seed], np.uint64)
        seen = observation["observation"], observation["action_mask"]
        tables = ROSTERS[self.rules.game].determinizer(*seen, rng, False, seat).tables(1)
        tables.listen()
        tables.structs["max_steps"] = self.rules.options.max_steps
        state = self.new_initial_state()
        state.structs = tables.structs
        return state


class _Structs:
    """Converts a table as it is set, since a state may have been serialised by an older release."""

    def __set__(self, state: Any, structs: Array | None) -> None:
        if structs is not None:
            structs = state.rules.game.converted(structs, [state.rules.options], reports=True)
        vars(state)["structs"] = structs


class SpielState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones and serialises a state by its attributes, so they hold all of it."""

    first_seat = 0  # The seat that OpenSpiel knows as player 0. See `BotAgent`.
    structs: Any = _Structs()  # A one-row array with the table's struct, once dealt.
    records = structs  # Its name in the states of release 0.1.0.

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.rules, self.seed = game.rules, b""  # The outcomes of the chance nodes.
        self.structs = None
        self.log: tuple[int, ...] = ()  # Packed events.
        self.earned = np.zeros(game.num_players())

    def current_player(self) -> int:
        if self.structs is None:
            return int(pyspiel.PlayerId.CHANCE)
        if self.is_terminal():
            return int(pyspiel.PlayerId.TERMINAL)
        return int(self.structs["seat"].item() - self.first_seat) % len(self.earned)

    def seat_of(self, player: int) -> int:
        return (player + self.first_seat) % len(self.earned)

    def is_terminal(self) -> bool:
        return self.structs is not None and self.structs["status"].item() != PLAYING

    def chance_outcomes(self) -> list[tuple[int, float]]:
        left = Counter(_deck(self.rules)) - Counter(self.seed)
        return [(card, copies / left.total()) for card, copies in left.items()] or _ANY_BYTE[:]

    def _legal_actions(self, _player: int) -> list[int]:
        return bitset.members_of(self.structs["legal"].item())

    def _apply_action(self, action: int) -> None:
        game, before = self.rules.game, 0
        if self.structs is None:
            deck = _deck(self.rules)
            if deck and self.seed.count(action) == deck.count(action):
                raise InputError(f"card {action} is not among those left to deal")
            self.seed += bytes([action])
            if len(self.seed) < (len(deck) or _SEED_BYTES):
                return
            tables = Tables(game, [self.rules.options], 1)
            tables.listen()
            if deck:
                tables.stack([self._action_to_string(-1, card) for card in self.seed])
            else:
                tables.seed(int.from_bytes(self.seed), Purpose.DEALS)
            tables.start(tables.all)
            self.structs = tables.structs
        else:
            before, room = self.structs["reported"].item(), _room(self.rules)
            seat, result = game.step_one(self.structs, int(action), *room)
            if result == ILLEGAL:
                raise game.illegal_move(action, self.structs["legal"].item(), f"for player_{seat}")
            if result == PAID:
                self.earned += self.structs["rewards"][0, : len(self.earned)]
        span = np.arange(before, self.structs["reported"].item())
        self.log += tuple(self.structs["events"][0].take(span, mode="wrap").tolist())

    def _action_to_string(self, player: int, action: int) -> str:
        game = self.rules.game
        if player >= 0:
            return game.action_names[action]
        cards = game.card_names(self.rules.options)
        return cards[action] if _deck(self.rules) else f"seed byte {action}"

    def returns(self) -> list[float]:
        return np.roll(self.earned * self.is_terminal(), -self.first_seat).tolist()  # type: ignore[no-any-return]

    def information_state_tensor(self, *player: int) -> list[float]:
        _require_a_tensor(self.rules)
        return super().information_state_tensor(*player)  # type: ignore[no-any-return]

    def seen_by(self, player: int) -> dict[str, Array]:
        view, mask = _room(self.rules)
        self.rules.game.kernels.observe_one(self.structs, self.seat_of(player), view, mask)
        return {"observation": view, "action_mask": mask}

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """Redeal the cards hidden from `player`, who is to act, and blank them in the log."""
        seat = self.seat_of(player)
        state = self.get_game().imagine(self.seen_by(player), seat, int(sampler() * 2**53))
        for name in ("round_steps", "episode_steps", "rounds"):
            state.structs[name] = self.structs[name]
        state.log = tuple(events.without_unseen_card(packed, seat) for packed in self.log)
        state.earned, state.first_seat = self.earned.copy(), self.first_seat
        return state  # type: ignore[no-any-return]

    def __str__(self) -> str:
        game = self.rules.game
        return self.seed.hex() if self.structs is None else str(game.describe(self.structs[0]))


def _room(rules: Rules) -> tuple[Array, Array]:
    size, actions = _sizes(rules)
    return np.empty(size, np.float32), np.empty(actions, np.int8)


@cache
def _sizes(rules: Rules) -> tuple[int, int]:
    return rules.game.sizes(False, rules.options.shows_rules)


@cache
def _deck(rules: Rules) -> bytes:
    """The cards that chance nodes deal. It is empty if they pick a seed instead."""
    return bytes(rules.game.deck(rules.options) if rules.options.can_be_solved else [])


def most_events(rules: Rules) -> int:
    if not rules.options.can_be_solved:
        return 2**29
    calls = "last_card" in rules.options.special
    return len(_deck(rules)) * (_EVENTS_PER_CARD + calls * _EVENTS_PER_CALL)


def _require_a_tensor(rules: Rules) -> None:
    """OpenSpiel would return an empty one, and train networks that have no inputs."""
    if not rules.options.can_be_solved:
        raise InputError(
            f"{rules} has no information state tensor: that needs one round of Crazy Eights "
            "for two players, with reshuffle=False"
        )


class _Observer:
    def __init__(self, rules: Rules) -> None:
        self._game = rules.game
        self.tensor: Any = np.zeros(_sizes(rules)[0], np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor[:] = 0 if state.structs is None else state.seen_by(player)["observation"]

    def string_from(self, state: SpielState, player: int) -> str:
        return "" if state.structs is None else Reader(self._game).text(state.seen_by(player))


class _InformationState(_Observer):
    """Every event as the player saw it. In the tensor, each is its kind, seat, card and suit."""

    def __init__(self, rules: Rules) -> None:
        self._game, self._cards = rules.game, tuple(rules.game.card_names(rules.options))
        self.tensor, self.dict, self._deck = None, {}, sorted({*_deck(rules)})
        if self._deck:
            players, rows = rules.options.players, most_events(rules)
            widths = [len(rules.game.events), players, len(self._deck), SUITS]
            self._starts = np.cumsum([0, *widths]).tolist()
            self.tensor = np.zeros(players + rows * sum(widths), np.float32)
            told = self.tensor[players:].reshape(rows, -1)
            self.dict = {"seat": self.tensor[:players], "events": told}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is None:
            return
        self.tensor[:] = 0
        self.dict["seat"][observer := state.seat_of(player)] = 1
        for row, packed in enumerate(state.log):
            kind, seat, card, _, number = events.as_seen(packed, observer)
            fields = kind, seat, card and self._deck.index(card - 1) + 1, min(number, SUITS)
            marks = [at + each - 1 for at, each in zip(self._starts, fields, strict=False) if each]
            self.dict["events"][row, marks] = 1

    def string_from(self, state: SpielState, player: int) -> str:
        if state.structs is None:
            return ""
        seat, held = state.seat_of(player), state.seen_by(player)["observation"]
        hand = np.repeat(self._cards, held[: len(self._cards)].astype(int))
        told = (_sentence(self._game, self._cards, packed, seat) for packed in state.log)
        return "\n".join([*told, f"player_{seat} holds {' '.join(hand)}"])


@cache
def _sentence(game: Game, cards: tuple[str, ...], packed: int, player: int) -> str:
    return game.events.sentence(events.unpack(packed, player, tuple(game.events), cards))


def load_game(env: Any) -> SpielGame:
    """The OpenSpiel game with the same game and options as `env`, which is any env or batch.

    >>> state = load_game(crazy_eights_v0.env(players=3)).new_initial_state()
    """
    rules = Rules.of(env).without_a_mix("OpenSpiel")
    return SpielGame(rules.game, _parameters(rules.game, vars(rules.options)))


load_game.__module__ = "cardnight.integrations.openspiel"  # A pickle must have its public name.


for _game in GAMES.values():
    # Register a class: OpenSpiel frees any other factory after Python has exited, and crashes.
    _members = {"__init__": partialmethod(SpielGame.__init__, _game)}
    pyspiel.register_game(_game_type(_game), type(_short_name(_game), (SpielGame,), _members))
