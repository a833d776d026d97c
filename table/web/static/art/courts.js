// The jack, queen, king and joker. Each is 100 by 100, and wears its suit's colour.

import {
  BARE,
  BROWN,
  GOLD,
  GREEN,
  ORANGE,
  PURPLE,
  RED,
  SKIN,
  WHITE,
  circle,
  inked,
  line,
  mirrored,
  oval,
  shape,
  smile,
} from "./shapes.js";

const robe = (colour) => shape("M8 118Q8 72 50 72t42 46z", colour);
const face = oval(50, 51, 23, 24, SKIN);

export const COURTS = {
  J: (colour) =>
    inked(
      robe(colour),
      shape("M30 73l8 13 12-9 12 9 8-13z", WHITE),
      mirrored(oval(29, 50, 8, 16, BROWN)),
      face,
      shape("M58 24Q62 0 88 2q-2 22-30 22z", GOLD),
      shape("M22 38Q20 14 52 14q28 2 26 22-28-6-56 2z", colour),
      smile(50, 53, 0.95),
    ),
  Q: (colour) =>
    inked(
      shape("M26 34Q8 66 16 84h68q8-18-10-50z", ORANGE),
      robe(colour),
      face,
      shape("M26 48q-2-24 24-24t24 24Q56 44 50 33 44 44 26 48z", ORANGE),
      shape("M33 28 28 11l13 8 9-14 9 14 13-8-5 17q-17-5-34 0z", GOLD),
      ...[
        [35, 79],
        [42, 83],
        [50, 84],
        [58, 83],
        [65, 79],
      ].map(([x, y]) => circle(x, y, 3.2, WHITE, BARE)),
      smile(50, 54, 0.95),
    ),
  K: (colour) =>
    inked(
      robe(colour),
      face,
      shape("M27 50q-6 32 23 40 29-8 23-40-4 12-23 7-19 5-23-7z", "#eeeef5"),
      shape("M26 35 21 6l16 13L50 2l13 17L79 6l-5 29z", GOLD),
      circle(50, 25, 4, colour),
      mirrored(circle(41, 46, 2.8, "#2b2440", BARE)),
      line("M43 66q7 7 14 0"),
      oval(50, 55, 4.5, 3.5, "#ffb59a"),
    ),
};

export const JESTER = inked(
  robe(PURPLE),
  shape("M26 72l-4 17 16-6 12 15 12-15 16 6-4-17z", GOLD),
  face,
  shape("M38 34Q38 14 50 4q12 10 12 30z", GOLD),
  shape("M27 42Q24 26 9 32 22 2 50 34z", RED),
  shape("M73 42q3-16 18-10Q78 2 50 34z", GREEN),
  mirrored(circle(9, 35, 4.5, GOLD)),
  circle(50, 4, 4.5, RED),
  smile(50, 55),
);
