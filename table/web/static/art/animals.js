// The faces in the seats. Each is 100 by 100.

import {
  BARE,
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
  smile,
} from "./shapes.js";

const head = (fill) => oval(50, 57, 35, 31, fill);
const eyes = mirrored(eye(36, 53, 4.5));
const nose = (fill = INK) => oval(50, 64, 5, 3.5, fill) + line("M50 67v3M42 71q4 5 8-1 4 6 8 1");
const roundEars = (x, y, r, outer, inner) =>
  mirrored(circle(x, y, r, outer), circle(x, y, r * 0.55, inner, BARE));
const pointedEars = (outer, inner) =>
  mirrored(shape("M17 46 17 12l28 17z", outer), shape("M23 34V22l11 7z", inner, BARE));
const whiskers = mirrored(line("M26 64 8 61M26 70l-16 5", INK, 2));

const ANIMALS = {
  Fox: [
    pointedEars(ORANGE, INK),
    head(ORANGE),
    shape("M15 58q22-2 35 10 13-12 35-10C82 98 18 98 15 58z", WHITE),
    eyes,
    nose(),
  ],
  Owl: [
    pointedEars(BROWN, BROWN),
    head(BROWN),
    mirrored(circle(35, 53, 14, "#fff3d6"), eye(36, 53, 6.5)),
    shape("M43 64h14l-7 14z", GOLD),
  ],
  Frog: [
    oval(50, 62, 39, 26, "#7ccf55"),
    mirrored(circle(30, 35, 14, "#7ccf55"), circle(30, 35, 8.5, WHITE, BARE), eye(31, 35, 5)),
    line("M29 64q21 18 42 0"),
    mirrored(circle(21, 62, 4.5, PINK, BARE)),
  ],
  Cat: [
    pointedEars("#b3b8c9", PINK),
    head("#b3b8c9"),
    line("M50 28v10M41 30v6M59 30v6"),
    eyes,
    nose(PINK),
    whiskers,
  ],
  Bear: [
    roundEars(23, 30, 13, "#b97a45", "#efcfa4"),
    head("#b97a45"),
    oval(50, 69, 16, 13, "#efcfa4", BARE),
    eyes,
    nose(),
  ],
  Rabbit: [
    mirrored(oval(35, 23, 9, 21, WHITE), oval(35, 22, 4, 13, PINK, BARE)),
    oval(50, 61, 32, 28, WHITE),
    eyes,
    nose(PINK),
    whiskers,
  ],
  Pig: [
    pointedEars("#ffb9c6", "#f0809a"),
    head("#ffb9c6"),
    mirrored(eye(34, 50, 4.5)),
    oval(50, 67, 15, 11, "#f58fa6"),
    mirrored(oval(45, 67, 2, 3.5, INK, BARE)),
  ],
  Panda: [
    roundEars(23, 30, 13, INK, INK),
    head(WHITE),
    mirrored(oval(34, 54, 9, 11, INK), circle(36, 53, 3.5, WHITE, BARE)),
    nose(),
  ],
  Lion: [
    around(11, 50, 53, circle(50, 20, 13, "#d9701f")),
    circle(50, 55, 30, GOLD),
    mirrored(eye(38, 51, 4.5)),
    nose(),
  ],
  Mouse: [
    roundEars(22, 30, 19, "#cfc4bb", PINK),
    oval(50, 61, 31, 27, "#cfc4bb"),
    mirrored(eye(38, 56, 4.5)),
    nose(PINK),
    whiskers,
  ],
  Penguin: [
    circle(50, 53, 36, "#3b4166"),
    shape("M50 44C34 20 14 46 24 70q26 30 52 0C86 46 66 20 50 44z", WHITE, BARE),
    eyes,
    shape("M40 63h20l-10 12z", ORANGE),
  ],
  Koala: [
    roundEars(19, 39, 16, "#9aa7b8", WHITE),
    head("#9aa7b8"),
    mirrored(eye(33, 54, 4.5)),
    oval(50, 62, 8, 11, INK),
    line("M44 78q6 4 12 0"),
  ],
};

// A child who cannot read tells the people apart by their colours.
const FACES = ["#ffdf6b", "#8fd3ff", "#ffb3d1", "#a9e58c", "#cdb4ff", "#ffb877"];
const CROWNS = [ORANGE, PURPLE];

const person = (number) => [
  circle(50, 57, 33, FACES[number % FACES.length]),
  smile(50, 60, 1.35),
  shape("M32 30 29 8l12 9 9-13 9 13 12-9-3 22z", CROWNS[Math.floor(number / FACES.length) % 2]),
];

/** The face of a seat: an agent's animal, or a crowned smile for a person. */
export function portrait(seat, number = 0) {
  const names = Object.keys(ANIMALS);
  const animal = names.includes(seat.name) ? seat.name : names[number % names.length];
  const [key, parts] =
    seat.agent === null ? [seat.face, person(seat.face)] : [animal, ANIMALS[animal]];
  return drawing(`portrait ${key}`, "0 0 100 100", () => inked(...parts));
}
