"""A whole Crazy Eights table as plain data for `describe()`, and as a scene for `render()`."""

from typing import Any

from cardnight.envs.cards import SUIT_LETTERS, SUIT_NAMES
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.crazy_eights.table import CARD_NAMES, DRAWN, LEFT, PHASE_NAMES
from cardnight.envs.engine.episode import PLAYING, read_whole
from cardnight.envs.rendering.scene import Row, Scene

_DISCARDS_SHOWN = 5


def describe(table: Struct) -> dict[str, Any]:
    table = read_whole(table)
    seats = range(table.players)
    playing = table.status == PLAYING
    return {
        "hands": [_hand(table.hands[seat].tolist()) for seat in seats],
        "stock": [CARD_NAMES[card] for card in table.stock[: table.stock_size][::-1].tolist()],
        "discards": [CARD_NAMES[card] for card in table.pile[: table.pile_size].tolist()],
        "suit": SUIT_LETTERS[table.suit],
        "scores": table.scores[: table.players].tolist(),
        "phase": PHASE_NAMES[table.phase] if playing else "over",
        "seat": int(table.seat),
        "player": int(table.player),
        "direction": int(table.direction),
        "penalty": int(table.penalty),
        "dealer": int(table.dealer),
        "drawn": CARD_NAMES[table.drawn] if table.phase == DRAWN else None,
        "round": int(table.rounds),
        "winner": next((seat for seat in seats if table.won[seat]), None),
    }


def _hand(copies: list[int]) -> list[str]:
    return [CARD_NAMES[card] for card, count in enumerate(copies) if count for _ in range(count)]


def scene(table: dict[str, Any]) -> Scene:
    playing = table["phase"] != "over"
    facts = [
        f"Crazy Eights round {table['round']}",
        f"suit {SUIT_NAMES[SUIT_LETTERS.index(table['suit'])]}",
        "going left" if table["direction"] == LEFT else "going right",
        table["phase"].replace("_", " "),
    ]
    if table["penalty"]:
        facts.append(f"{table['penalty']} to take")
    if table["winner"] is not None:
        facts.append(f"player_{table['winner']} wins")
    rows = [Row("discards", f"stock {len(table['stock'])}", table["discards"][-_DISCARDS_SHOWN:])]
    for seat, (hand, score) in enumerate(zip(table["hands"], table["scores"], strict=True)):
        rows.append(
            Row(f"player_{seat}", f"score {score}", hand, playing and seat == table["seat"])
        )
    return Scene(", ".join(facts), rows)
