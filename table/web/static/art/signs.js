// The small signs that say what a card does. A sign's name is in `SIGNS`, or is like "draw 2".

import { BLUE, GOLD, GREEN, INK, RED, WHITE, circle, line, moved, shape } from "./shapes.js";

const stroke = (d) => line(d, WHITE, 3);
const arrow = stroke("M-8-4H4") + shape("M3-9.5 10-4 3 1.5z", WHITE);
const SPECTACLES = `stroke="${WHITE}" stroke-width="2.5"`;
const quarters = [RED, GOLD, GREEN, BLUE].map((colour, n) =>
  moved(`rotate(${90 * n})`, shape("M1-1V-12A12 12 0 0 1 12-1z", colour)),
);

// Each is drawn about the origin, within a radius of 14.
const SIGNS = {
  wild: { words: "wild", colour: INK, art: quarters.join("") },
  skip: {
    words: "skips the next player",
    colour: INK,
    art: circle(0, 0, 8, "none", `stroke="${WHITE}" stroke-width="3"`) + stroke("M-6 6 6-6"),
  },
  reverse: { words: "changes direction", colour: BLUE, art: arrow + moved("rotate(180)", arrow) },
  "Old Maid": {
    words: "the Old Maid",
    colour: "#c2307f",
    art: [-6, 6].map((x) => circle(x, 0, 4.5, "none", SPECTACLES)).join("") + stroke("M-1-1h2"),
  },
  again: {
    words: "lets you play again",
    colour: GREEN,
    art: stroke("M7 2A7.3 7.3 0 1 1 3-6.5") + shape("M1-1.5 11-3 6-12z", WHITE),
  },
};

/** @param {string} sign */
function lookOf(sign) {
  const number = Number(sign.split(" ")[1]);
  const art = `<text y="6.5" font-size="18" textLength="22" lengthAdjust="spacingAndGlyphs" fill="${WHITE}" font-weight="700" text-anchor="middle">+${number}</text>`;
  return SIGNS[sign] ?? { words: `makes the next player draw ${number}`, colour: RED, art };
}

/** @param {string} sign */
export const signWords = (sign) => lookOf(sign).words;

/** @param {string} sign */
export function signMarkup(sign) {
  const { colour, art } = lookOf(sign);
  return circle(0, 0, 14.5, colour, `stroke="${WHITE}" stroke-width="1.5"`) + art;
}
