"""A scene as an RGB image, whose size depends on the number of seats alone."""

from functools import cache, lru_cache
from importlib.metadata import distribution
from typing import Any

import numpy as np

from cardnight.envs.cards import STANDARD_NAMES, SUIT_LETTERS
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.rendering.scene import Row, Scene
from cardnight.errors import needing_packages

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
MOST_AT_FULL_SIZE = 30  # More cards would cover each other's ranks, so they get two small rows.
_PIPS = dict(zip(SUIT_LETTERS, (("♣", BLACK), ("♦", RED), ("♥", RED), ("♠", BLACK)), strict=True))
_FONT = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"  # Unlike Pillow's own, it has the suits.


def as_picture(scene: Scene) -> Array:
    image = np.full((HEADING_HEIGHT + ROW_HEIGHT * len(scene.rows), WIDTH, 3), FELT, np.uint8)
    _write(image, MARGIN, 6, scene.heading, GOLD)
    _write(image, MARGIN, 26, scene.last_move, WHITE)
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
    _write(card, scale, 2 * scale, text, colour, scale)
    _write(card, scale, 13 * scale, pip, colour, scale)


def _write(image: Array, left: int, top: int, text: str, colour: Colour, scale: int = 2) -> None:
    ink = _ink(text, scale)[:, : image.shape[1] - left, None]
    paper = image[top : top + ink.shape[0], left : left + ink.shape[1]]
    paper[:] = paper * (1 - ink) + ink * colour


@lru_cache(512)
@needing_packages()
def _ink(text: str, scale: int) -> Array:
    """How much of each pixel the text covers."""
    from PIL import Image, ImageDraw

    font = _font(3 + 6 * scale)
    image = Image.new("L", (int(font.getlength(text)) + 1, sum(font.getmetrics())))
    ImageDraw.Draw(image).text((0, 0), text, 255, font)
    return np.asarray(image, np.float32) / 255


@cache
def _font(size: int) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(str(distribution("matplotlib").locate_file(_FONT)), size)
