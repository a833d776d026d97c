"""A whole Old Maid table as plain data for `describe()`, and as a scene for `render()`."""

from typing import Any

from cardnight.envs.cards import PICTURE_NAMES, RANK_LETTERS, STANDARD_NAMES
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.engine.episode import PLAYING, TERMINATED, read_whole
from cardnight.envs.old_maid.table import NONE, PHASE_NAMES, TAKING, cards_in_fan
from cardnight.envs.rendering.scene import Row, Scene


def describe(table: Struct) -> dict[str, Any]:
    table = read_whole(table)
    names = PICTURE_NAMES if table.picture_deck else STANDARD_NAMES
    kinds = PICTURE_NAMES if table.picture_deck else RANK_LETTERS
    hands = [
        [names[card] for card in bitset.members_of(hand)] for hand in table.hands[: table.players]
    ]
    fan_size = cards_in_fan(table) if table.phase == TAKING else 0
    settled = table.status == TERMINATED and table.cards_left == 1
    return {
        "hands": hands,
        "pairs": [name for kind, name in enumerate(kinds) for _ in range(table.pairs[kind])],
        "phase": PHASE_NAMES[table.phase] if table.status == PLAYING else "over",
        "seat": int(table.seat),
        "dealer": len(hands) - 1,
        "offerer": int(table.offerer),
        "taker": int(table.taker),
        "fan": [names[card] for card in table.fan[:fan_size]],
        "raised": None if table.raised_position == NONE else int(table.raised_position),
        "loser": next(seat for seat, hand in enumerate(hands) if hand) if settled else None,
    }


def scene(table: dict[str, Any]) -> Scene:
    playing = table["phase"] != "over"
    if playing:
        news = f"player_{table['offerer']} offers to player_{table['taker']}, {table['phase']}"
    else:
        news = "over" if table["loser"] is None else f"player_{table['loser']} loses"
    rows = [Row("fan", f"{len(table['pairs'])} pairs down", table["fan"], raised=table["raised"])]
    for seat, hand in enumerate(table["hands"]):
        note = f"holds {len(hand)}" if hand else "safe"
        rows.append(Row(f"player_{seat}", note, hand, playing and seat == table["seat"]))
    return Scene(f"Old Maid, {news}", rows)
