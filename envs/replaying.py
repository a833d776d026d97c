"""A saved game as steps to learn from."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.engine.history import checked_length
from cardnight.envs.engine.tables import Tables
from cardnight.envs.records import GameRecord, deal_table, load_record
from cardnight.errors import InputError
from cardnight.storage import typed_path
from cardnight.validation import flag


@dataclass(frozen=True)
class Step:
    """One move of a saved game: what `seat` saw, the `action` that it took, and what that paid."""

    seat: int
    observation: dict[str, Array]
    action: int  # On a menu, the move's place there.
    rewards: Array  # By seat.
    menu_actions: Ints
    agent: str | None  # The label of the agent that made the move, or `None` if a person did.


def replay(
    game: str | os.PathLike[str] | GameRecord, menu: bool = False, history: int = 0
) -> Iterator[Step]:
    """Every step of a saved `game`, forced steps included: a file, or one of `Evaluation.games`.

    Each observation is the dict that the PettingZoo env gives with this `menu` and `history`.

    >>> found = Contest(crazy_eights_v0.env(), 2, keep=Keep(1)).versus("expert", ["random"])
    >>> seats = [step.seat for step in replay(found.games[0], menu=True)]
    """
    if not isinstance(game, GameRecord | str | os.PathLike):
        raise InputError(f"a saved game is a file's path or a record, not {type(game).__name__}")
    record = game if isinstance(game, GameRecord) else load_record(typed_path(game))
    tables = deal_table(record.rules, record.seed, record.deck, record.evaluation_deal)
    tables.on_menu = flag("menu", menu)
    tables.history_length = checked_length(history)
    return (_step(tables, record, made) for made in range(len(record.moves)))


def _step(tables: Tables, record: GameRecord, made: int) -> Step:
    move = record.moves[made]
    seat, listed = tables.structs["seat"].item(), tables.menu_actions()[0]
    observation = tables.observation_of(seat)
    tables.make_move(move)
    action = listed.tolist().index(move) if tables.on_menu else move
    rewards = tables.structs["rewards"][0, : tables.options_at(0).players].copy()
    return Step(seat, observation, action, rewards, listed, record.agent_in(seat, made))
