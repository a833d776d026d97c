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
    room = WIDTH - LABEL_WIDTH - MARGIN - CARD_WIDTH
    stride = min(CARD_WIDTH + CARD_GAP, room / max(len(row.cards) - 1, 1))
    for position, name in enumerate(row.cards):
        left = LABEL_WIDTH + int(position * stride)
        top = 12 - RAISE * (position == row.raised)
        _draw_card(strip[top : top + CARD_HEIGHT, left : left + CARD_WIDTH], name)


def _draw_card(card: Array, name: str) -> None:
    card[:] = BLACK
    card[1:-1, 1:-1] = WHITE
    if name in STANDARD_NAMES:
        text, (pip, colour) = name[0].replace("T", "10"), _PIPS[name[1]]
    else:
        text, pip, colour = name, "★", BLUE if name[-1].isdigit() else RED
    _write(card, 4, 6, text, colour)
    _write(card, 4, 28, pip, colour)


def _write(image: Array, left: int, top: int, text: str, colour: Colour) -> None:
    pixels = lettering(text, scale=2)[:, : image.shape[1] - left]
    image[top : top + pixels.shape[0], left : left + pixels.shape[1]][pixels] = colour
