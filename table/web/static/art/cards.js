// Whole cards, 100 by 140, and the icons on buttons.

import { COURTS, JESTER } from "./courts.js";
import { PICTURES } from "./pictures.js";
import { signMarkup, signWords } from "./signs.js";
import {
  GOLD,
  INK,
  PURPLE,
  RED,
  WHITE,
  box,
  circle,
  drawing,
  line,
  moved,
  shape,
  star,
} from "./shapes.js";

// Each is drawn about the origin, 20 across.
const SUITS = {
  C: "M0-10a4.8 4.8 0 0 1 4 7.5A4.8 4.8 0 1 1 1.2 4Q1.5 8 4 10h-8q2.5-2 2.8-6A4.8 4.8 0 1 1-4-2.5 4.8 4.8 0 0 1 0-10z",
  D: "M0-10.5Q3.5-4.5 8.5 0 3.5 4.5 0 10.5-3.5 4.5-8.5 0-3.5-4.5 0-10.5z",
  H: "M0 10C-4 4.5-10 1-10-4.2-10-10.5-2-11.5 0-5c2-6.5 10-5.5 10 .8C10 1 4 4.5 0 10z",
  S: "M0-10.5C3-5.5 9.5-2.5 9.5 2.5c0 4.5-6 5.5-8.4 2Q1.5 8 4 10h-8q2.5-2 2.9-5.5c-2.4 3.5-8.4 2.5-8.4-2C-9.5-2.5-3-5.5 0-10.5z",
};
const colourOf = (suit) => ("DH".includes(suit) ? RED : INK);
const pip = (suit, x, y, size, colour = colourOf(suit)) =>
  moved(`translate(${x} ${y}) scale(${size / 20})`, shape(SUITS[suit], colour));

// For each rank: the y of each pip in the two outer columns, then in the middle column.
const PIP_ROWS = {
  2: [[], [52, 100]],
  3: [[], [40, 76, 112]],
  4: [[56, 104], []],
  5: [[44, 112], [78]],
  6: [[44, 78, 112], []],
  7: [[34, 84, 116], [59]],
  8: [
    [30, 73, 116],
    [51.5, 94.5],
  ],
  9: [[28, 54, 92, 118], [73]],
  T: [
    [26, 58, 88, 120],
    [42, 104],
  ],
};

const blank = (fill = "#fffdf7") =>
  box(1, 1, 98, 138, 9, fill, 'stroke="#8d879c" stroke-width="1.5"');
const bothWaysUp = (part) => part + moved("rotate(180 50 70)", part);
const lettering = (text, x, y, size, colour, more = "") =>
  `<text x="${x}" y="${y}" font-size="${size}" fill="${colour}" font-weight="700" text-anchor="middle" ${more}>${text}</text>`;

function corner(rank, suit, size = 1) {
  const squeezed = rank === "T" ? 'textLength="25" lengthAdjust="spacingAndGlyphs"' : "";
  const index = lettering(rank.replace("T", "10"), 16, 27, 26, colourOf(suit), squeezed);
  return moved(`scale(${size})`, index, pip(suit, 16, 41, 18));
}

function middle(rank, suit) {
  if (rank === "A") return pip(suit, 54, 84, 58);
  if (rank in COURTS) {
    const figure = COURTS[rank]("DH".includes(suit) ? RED : "#3f57b5");
    return moved("translate(13 32) scale(.84)", figure, pip(suit, 50, 104, 19, WHITE));
  }
  const [outer, inner] = PIP_ROWS[rank];
  const size = outer.length > 3 ? 20 : outer.length ? 24 : 30;
  return [
    ...outer.flatMap((y) => [pip(suit, 44, y, size), pip(suit, 78, y, size)]),
    ...inner.map((y) => pip(suit, outer.length ? 61 : 56, y, size)),
  ].join("");
}

function pictureCard(words) {
  const { ground, art } = PICTURES[words];
  return [
    blank(),
    box(6, 6, 88, 104, 6, ground),
    moved("translate(8 17) scale(.84)", art),
    lettering(words, 50, 128, 13, INK),
  ].join("");
}

const BACK = [
  blank(WHITE),
  box(6, 6, 88, 128, 6, "#4636a8"),
  box(11, 11, 78, 118, 4, "none", `stroke="#a99cf5" stroke-width="1.5"`),
  circle(50, 70, 27, "#2e2378"),
  shape("M54 50a20 20 0 1 0 15 29 17 17 0 0 1-15-29z", GOLD),
  bothWaysUp(
    star(26, 28, 8, GOLD) +
      star(72, 31, 5, WHITE) +
      circle(50, 23, 2, WHITE) +
      circle(19, 52, 1.6, WHITE),
  ),
].join("");

let words = {};

export function learnCardWords(fromServer) {
  words = fromServer;
}

export const cardWords = (card) => (card === null ? "a face-down card" : words[card]);
/** @type {(card: string | null, sign?: string) => string} */
export const signedWords = (card, sign) => cardWords(card) + (sign ? `, ${signWords(sign)}` : "");

function markup(card, small) {
  if (card === null) return BACK;
  if (words[card] in PICTURES) return pictureCard(words[card]);
  if (card === "JK") {
    const index = star(16, 18, 12, PURPLE);
    return (
      blank() +
      index +
      moved("translate(12 22) scale(.78)", JESTER) +
      lettering("JOKER", 50, 131, 15, PURPLE)
    );
  }
  const [rank, suit] = card;
  if (small) return blank() + corner(rank, suit, 2.1) + pip(suit, 76, 116, 30);
  return blank() + corner(rank, suit) + middle(rank, suit);
}

// A sign is under the index, on the edge that shows when a hand is fanned.
const signed = (sign, small) =>
  moved(small ? "translate(72 112) scale(1.75)" : "translate(18 72) scale(1.05)", signMarkup(sign));

/**
 * A card's face, or the back for `null`. A small one has a bigger index and no pips.
 * @type {(card: string | null, small?: boolean, sign?: string) => SVGElement}
 */
export const cardArt = (card, small = false, sign = "") =>
  drawing(
    `card ${card} ${small} ${sign}`,
    "0 0 100 140",
    () => markup(card, small) + (sign && signed(sign, small)),
  );

export const suitArt = (suit) =>
  drawing(`suit ${suit}`, "-12 -12 24 24", () => pip(suit, 0, 0, 20));

const stroke = (d) => line(d, "currentColor", 2.6);
const SPEAKER = shape("M2 9h4l6-5v16l-6-5H2z", "currentColor");
const ICONS = {
  play: shape("M7 4v16l13-8z", "currentColor"),
  pause: shape("M6 5h4v14H6zM14 5h4v14h-4z", "currentColor"),
  back: stroke("M15 5l-7 7 7 7"),
  forward: stroke("M9 5l7 7-7 7"),
  again: stroke("M19 13a7.5 7.5 0 1 1-2.5-6.5M18 2.5v5h-5"),
  undo: stroke("M8 3 3 8l5 5M3 8h11a6 6 0 0 1 0 12H8"),
  home: stroke("M3 12l9-8 9 8M6 11v9h12v-9"),
  hint: stroke("M9 16c0-3-3-3-3-7a6 6 0 0 1 12 0c0 4-3 4-3 7zM10 20.5h4"),
  eye: stroke("M2 12q10-13 20 0-10 13-20 0z") + circle(12, 12, 3, "currentColor"),
  hide: stroke("M2 9q10 12 20 0M5 12.5l-2 3.5M19 12.5l2 3.5M9.5 15l-1 4M14.5 15l1 4"),
  save: stroke("M12 3v12M7 10l5 5 5-5M4 20h16"),
  help: stroke("M8 8a4 4 0 1 1 6 3.5q-2 1-2 3.5M12 20v.1"),
  level: stroke("M3 8h18M5 8v10h14V8M10 8v10M14.5 8v10"),
  people:
    circle(8, 8, 3.5, "currentColor") +
    circle(17, 10, 2.8, "currentColor") +
    stroke("M2.5 20c0-7 11-7 11 0M16.5 15.5q5 0 5 4.5"),
  skip: shape("M3 5v14l8-7zM11 5v14l8-7zM19 5h2.5v14H19z", "currentColor"),
  sound: SPEAKER + stroke("M15.5 9q2 3 0 6M18.5 6q4.5 6 0 12"),
  muted: SPEAKER + stroke("M16 9l6 6M22 9l-6 6"),
  cross: stroke("M6 6l12 12M18 6 6 18"),
  tick: stroke("M5 13l5 5 9-11"),
  down: shape("M8 2h8v10h6L12 23 2 12h6z", "currentColor"),
  mark: star(12, 13, 11, "currentColor"),
};

export function icon(name) {
  const art = drawing(
    `icon ${name}`,
    "0 0 24 24",
    () => `<g stroke-linecap="round" stroke-linejoin="round">${ICONS[name]}</g>`,
  );
  art.classList.add("icon");
  return art;
}
