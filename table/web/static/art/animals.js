// The faces in the seats. Each is 100 by 100.

import {
  BARE,
  BLUE,
  BROWN,
  GOLD,
  INK,
  ORANGE,
  PINK,
  PURPLE,
  WHITE,
  around,
  circle,
  drawing,
  eye,
  inked,
  line,
  mirrored,
  oval,
  shape,
  star,
} from "./shapes.js";

const head = (fill) => oval(50, 57, 35, 31, fill);
const nose = (fill = INK) => oval(50, 63, 5, 3.5, fill);
const roundEars = (x, y, r, outer, inner) =>
  mirrored(circle(x, y, r, outer), circle(x, y, r * 0.55, inner, BARE));
const pointedEars = (outer, inner) =>
  mirrored(shape("M17 46 17 12l28 17z", outer), shape("M23 34V22l11 7z", inner, BARE));
const whiskers = mirrored(line("M26 64 8 61M26 70l-16 5", INK, 2));

/**
 * A face without its expression: `eyes` has the left eye's x, y and radius, and `mouth` is a y.
 * @typedef {{fur: string, parts: string[], eyes?: number[], mouth?: number}} Face
 * @type {Record<string, Face>}
 */
const ANIMALS = {
  Fox: {
    fur: ORANGE,
    parts: [
      pointedEars(ORANGE, INK),
      head(ORANGE),
      shape("M15 58q22-2 35 8 13-10 35-8C82 98 18 98 15 58z", WHITE),
      nose(),
    ],
    eyes: [36, 50, 4.5],
  },
  Owl: {
    fur: BROWN,
    parts: [
      pointedEars(BROWN, BROWN),
      head(BROWN),
      mirrored(circle(35, 50, 14, "#fff3d6")),
      shape("M44 59h12l-6 11z", GOLD),
    ],
    eyes: [36, 51, 6],
    mouth: 74,
  },
  Frog: {
    fur: "#7ccf55",
    parts: [
      oval(50, 62, 39, 26, "#7ccf55"),
      mirrored(circle(30, 35, 14, "#7ccf55"), circle(30, 35, 8.5, WHITE, BARE)),
      mirrored(circle(21, 62, 4.5, PINK, BARE)),
    ],
    eyes: [31, 35, 5],
    mouth: 64,
  },
  Cat: {
    fur: "#b3b8c9",
    parts: [
      pointedEars("#b3b8c9", PINK),
      head("#b3b8c9"),
      line("M50 28v10M41 30v6M59 30v6"),
      nose(PINK),
      whiskers,
    ],
  },
  Bear: {
    fur: "#b97a45",
    parts: [
      roundEars(23, 30, 13, "#b97a45", "#efcfa4"),
      head("#b97a45"),
      oval(50, 71, 17, 14, "#efcfa4", BARE),
      nose(),
    ],
  },
  Rabbit: {
    fur: WHITE,
    parts: [
      mirrored(oval(35, 23, 9, 21, WHITE), oval(35, 22, 4, 13, PINK, BARE)),
      oval(50, 61, 32, 28, WHITE),
      nose(PINK),
      whiskers,
    ],
  },
  Pig: {
    fur: "#ffb9c6",
    parts: [
      pointedEars("#ffb9c6", "#f0809a"),
      head("#ffb9c6"),
      oval(50, 61, 12, 8, "#f58fa6"),
      mirrored(oval(46, 61, 1.8, 3, INK, BARE)),
    ],
    eyes: [33, 48, 4.5],
    mouth: 74,
  },
  Panda: {
    fur: INK,
    parts: [
      roundEars(23, 30, 13, INK, INK),
      head(WHITE),
      mirrored(oval(34, 53, 10, 11, INK), circle(35, 53, 7, WHITE, BARE)),
      nose(),
    ],
    eyes: [35, 53, 4],
  },
  Lion: {
    fur: GOLD,
    parts: [around(11, 50, 53, circle(50, 20, 13, "#d9701f")), circle(50, 55, 30, GOLD), nose()],
    eyes: [38, 51, 4.5],
  },
  Mouse: {
    fur: "#cfc4bb",
    parts: [
      roundEars(22, 30, 19, "#cfc4bb", PINK),
      oval(50, 61, 31, 27, "#cfc4bb"),
      nose(PINK),
      whiskers,
    ],
  },
  Penguin: {
    fur: "#3b4166",
    parts: [
      circle(50, 53, 36, "#3b4166"),
      shape("M50 44C34 20 14 46 24 70q26 30 52 0C86 46 66 20 50 44z", WHITE, BARE),
      shape("M42 59h16l-8 9z", ORANGE),
    ],
  },
  Koala: {
    fur: "#9aa7b8",
    parts: [roundEars(19, 39, 16, "#9aa7b8", WHITE), head("#9aa7b8"), oval(50, 59, 7, 10, INK)],
    eyes: [33, 53, 4.5],
    mouth: 74,
  },
};

// A child who cannot read tells the people apart by their colours.
const FACES = ["#ffdf6b", "#8fd3ff", "#ffb3d1", "#a9e58c", "#cdb4ff", "#ffb877"];
const HATS = [ORANGE, PURPLE];

/** @returns {Face} */
function person(number) {
  const fur = FACES[number % FACES.length];
  const hat = HATS[Math.floor(number / FACES.length) % HATS.length];
  const parts = [
    circle(50, 57, 33, fur),
    circle(50, 13, 6, WHITE),
    shape("M21 40C24 10 76 10 79 40q-29-9-58 0z", hat),
    mirrored(circle(28, 68, 4.5, "#ff8f9c", `${BARE} opacity=".7"`)),
  ];
  return { fur, parts, eyes: [38, 56, 4], mouth: 70 };
}

const MOUTH = "#7d1322";
const drop = (x, y) => shape(`M${x} ${y}c-9 12 9 12 0 0z`, BLUE, 'stroke-width="1.2"');
const CROWN = shape("M30 28 26 4l14 10L50 1l10 13L74 4l-4 24z", GOLD) + circle(50, 20, 3, PINK);

/** Each mood's eyes and mouth, for a left eye at `x`, `y` of radius `r`, and a mouth at `at`. */
const MOODS = {
  calm: (x, y, r, at) => [mirrored(eye(x, y, r)), line(`M42 ${at}q8 8 16 0`)],
  glad: (x, y, _, at) => [
    mirrored(line(`M${x - 5} ${y + 2}q5-9 10 0`, INK, 3)),
    shape(`M39 ${at - 1}h22c0 16-22 16-22 0z`, MOUTH),
    oval(50, at + 7.5, 5, 2.5, PINK, BARE),
  ],
  sad: (x, y, r, at) => [
    mirrored(eye(x, y, r), line(`M${x - 8} ${y - r - 1}l12-6`)),
    drop(x - 3, y + r + 1),
    line(`M41 ${at + 7}q9-10 18 0`),
  ],
  shocked: (x, y, r, at) => [
    mirrored(circle(x, y, r + 3, WHITE, 'stroke-width="2"'), circle(x, y, 2.2, INK, BARE)),
    oval(50, at + 5, 5.5, 7, MOUTH),
    drop(84, 26),
  ],
  crowned: (...place) => [...MOODS.glad(...place), CROWN],
};

/** @returns {[unknown, Face]} */
function faceOf(seat, number) {
  const names = Object.keys(ANIMALS);
  const animal = names.includes(seat.name) ? seat.name : names[number % names.length];
  return seat.agent === null ? [seat.face, person(seat.face)] : [animal, ANIMALS[animal]];
}

/** The face of a seat, in one of the `MOODS`: an agent's animal, or a person in a bobble hat. */
export function portrait(seat, number = 0, mood = "calm") {
  const [key, { parts, eyes = [36, 53, 4.5], mouth = 71 }] = faceOf(seat, number);
  const markup = () => inked(...parts, ...MOODS[mood](...eyes, mouth));
  return drawing(`portrait ${key} ${mood}`, "0 0 100 100", markup);
}

/** Two paws that hold something by its top edge. */
export function paws(seat, number = 0) {
  const [key, { fur }] = faceOf(seat, number);
  const paw = oval(9, 8, 7.5, 6.5, fur) + line("M6.5 10v4M11.5 10v4", INK, 1.3);
  const markup = () => `<g stroke="${INK}" stroke-width="1.3">${mirrored(paw)}</g>`;
  return drawing(`paws ${key}`, "0 0 100 16", markup);
}

export const trophy = () =>
  drawing("trophy", "0 0 100 100", () =>
    inked(
      mirrored(line("M28 20H12q0 26 22 28", INK, 9), line("M28 20H12q0 26 22 28", GOLD, 4)),
      shape("M44 60h12v20H44z", GOLD),
      shape("M26 10h48v24c0 38-48 38-48 0z", GOLD),
      shape("M30 80h40l4 13H26z", BROWN),
      star(50, 34, 14, WHITE, BARE),
    ),
  );
