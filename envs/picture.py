"""A scene as an RGB image, whose size depends on the number of seats alone."""

import numpy as np

from cardnight.envs.arrays import Array
from cardnight.envs.cards import STANDARD_NAMES, SUIT_LETTERS
from cardnight.envs.glyphs import lettering
from cardnight.envs.scene import Row, Scene

Colour = tuple[int, int, int]

FELT, LIT_FELT = (22, 92, 60), (40, 128, 84)
WHITE, GOLD, BLACK, RED, BLUE = (
    (250, 250, 245),
    (255, 214, 90),
    (25, 25, 30),
    (200, 30, 40),
    (40, 70, 170),
)
WIDTH, HEADING_HEIGHT, ROW_HEIGHT, MARGIN, LABEL_WIDTH = 1024, 48, 80, 16, 190
CARD_WIDTH, CARD_HEIGHT, CARD_GAP, RAISE = 44, 60, 6, 10
MOST_AT_FULL_SIZE = 30  # More would hide each other's ranks, so they go in two small rows.
_PIPS = dict(zip(SUIT_LETTERS, (("♣", BLACK), ("♦", RED), ("♥", RED), ("♠", BLACK)), strict=True))


def as_picture(scene: Scene) -> Array:
    image = np.full((HEADING_HEIGHT + ROW_HEIGHT * len(scene.rows), WIDTH, 3), FELT, np.uint8)
    _write(image, MARGIN, MARGIN, scene.heading, GOLD)
    for number, row in enumerate(scene.rows):
        top = HEADING_HEIGHT + number * ROW_HEIGHT
        _draw_row(image[top : top + ROW_HEIGHT], row)
    return image


def _draw_row(strip: Array, row: Row) -> None:
    if row.to_act:
        strip[:] = LIT_FELT
    _write(strip, MARGIN, 22, row.label, GOLD if row.to_act else WHITE)
    _write(strip, MARGIN, 46, row.note, WHITE)
    if len(row.cards) <= MOST_AT_FULL_SIZE:
        _draw_cards(strip[12 - RAISE :], row.cards, row.raised, scale=2)
    else:
        half = (len(row.cards) + 1) // 2
        _draw_cards(strip, row.cards[:half], None, scale=1)
        _draw_cards(strip[ROW_HEIGHT // 2 - RAISE // 2 :], row.cards[half:], None, scale=1)


def _draw_cards(strip: Array, names: list[str], raised: int | None, scale: int) -> None:
    width, height, gap = (size * scale // 2 for size in (CARD_WIDTH, CARD_HEIGHT, CARD_GAP))
    room = WIDTH - LABEL_WIDTH - MARGIN - width
    stride = min(width + gap, room / max(len(names) - 1, 1))
    for position, name in enumerate(names):
        left = LABEL_WIDTH + int(position * stride)
        top = 0 if position == raised else RAISE * scale // 2
        _draw_card(strip[top : top + height, left : left + width], name, scale)


def _draw_card(card: Array, name: str, scale: int) -> None:
    card[:] = BLACK
    card[1:-1, 1:-1] = WHITE
    if name in STANDARD_NAMES:
        text, (pip, colour) = name[0].replace("T", "10"), _PIPS[name[1]]
    else:
        text, pip, colour = name, "★", BLUE if name[-1].isdigit() else RED
    _write(card, 2 * scale, 3 * scale, text, colour, scale)
    _write(card, 2 * scale, 14 * scale, pip, colour, scale)


def _write(image: Array, left: int, top: int, text: str, colour: Colour, scale: int = 2) -> None:
    pixels = lettering(text, scale)[:, : image.shape[1] - left]
    image[top : top + pixels.shape[0], left : left + pixels.shape[1]][pixels] = colour
