"""A table as rows of cards, which the text and the picture both draw."""

from typing import NamedTuple


class Row(NamedTuple):
    label: str
    note: str
    cards: list[str]
    to_act: bool = False
    raised: int | None = None


class Scene(NamedTuple):
    heading: str
    rows: list[Row]
    last_move: str = ""


def as_text(scene: Scene) -> str:
    """Plain ASCII, so that any console can print it."""
    note_width = max(len(row.note) for row in scene.rows)
    lines = [scene.heading]
    for row in scene.rows:
        cards = (f"^{name}" if at == row.raised else name for at, name in enumerate(row.cards))
        marker = ">" if row.to_act else " "
        line = f"{marker} {row.label:<9}  {row.note:<{note_width}}  {' '.join(cards)}"
        lines.append(line.rstrip())
    if scene.last_move:
        lines.append(f"  last move: {scene.last_move}")
    return "\n".join(lines)
