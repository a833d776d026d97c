// Lays out any number of cards or seats in a box of any size, as large as they can be.

const TALL = 1.4; // A card's height, in widths.
const APART = 1.07;
const FINGER_PX = 32;

/**
 * Of all the ways to arrange `count` items in rows, the one with the highest score.
 * @template {{score: number}} T
 * @param {number} count @param {(across: number, rows: number) => T} measure
 */
function bestRows(count, measure) {
  const ways = Array.from({ length: count }, (_, n) => {
    const across = count - n;
    const rows = Math.ceil(count / across);
    return { across: Math.ceil(count / rows), rows, ...measure(Math.ceil(count / rows), rows) };
  });
  return ways.reduce((best, way) => (way.score > best.score * 1.02 ? way : best));
}

/** Centre the rows in the box, with items `step` pixels apart and rows `drop` pixels apart. */
function place(box, { room, headroom }, { across, rows, width, height, step, drop }) {
  const items = [...box.children];
  const top = (headroom - height - (rows - 1) * drop) / 2;
  items.forEach((item, n) => {
    const row = Math.floor(n / across);
    const inRow = Math.min(across, items.length - row * across);
    const left = (room - width - (inRow - 1) * step) / 2;
    item.style.left = `${left + (n % across) * step}px`;
    item.style.top = `${top + row * drop}px`;
  });
  box.style.setProperty("--width", `${width}px`);
  box.style.setProperty("--height", `${height}px`);
}

/** The box's size, and readers of its custom properties. `--widest` and the like are in ems. */
function measure(box) {
  const style = getComputedStyle(box);
  const number = (name) => Number(style.getPropertyValue(name));
  const ems = (name) => number(name) * parseFloat(style.fontSize);
  return { number, ems, room: box.clientWidth, headroom: box.clientHeight };
}

/** `--beside` and `--below` are how much of a card must stay in sight, in card widths. */
function spreadCards(box) {
  const { number, ems, room, headroom } = measure(box);
  const touched = box.children[0].matches("button");
  return bestRows(box.children.length, (across, rows) => {
    const width = Math.min(
      ems("--widest"),
      room / (1 + (across - 1) * number("--beside")),
      headroom / (TALL + (rows - 1) * number("--below")),
    );
    const height = width * TALL;
    const apart = width * Math.max(APART, number("--beside"));
    const step = across > 1 ? Math.min(apart, (room - width) / (across - 1)) : width;
    const drop = rows > 1 ? Math.min(height * APART, (headroom - height) / (rows - 1)) : height;
    const reach = touched ? Math.min(1, step / FINGER_PX, drop / FINGER_PX) : 1;
    return { width, height, step, drop, score: width * reach };
  });
}

/** `--shape` is a seat's ideal ratio of width to height. */
function spreadSeats(box) {
  const { number, ems, room, headroom } = measure(box);
  return bestRows(box.children.length, (across, rows) => {
    const [step, drop] = [room / across, headroom / rows];
    const [width, height] = [
      Math.min(step - 2, ems("--widest")),
      Math.min(drop - 2, ems("--tallest")),
    ];
    return { width, height, step, drop, score: Math.min(width / number("--shape"), height) };
  });
}

/** Measure all the boxes before placing any, so that the browser does not reflow for each. */
function fitBoxes(boxes, plan) {
  const filled = [...boxes].filter((box) => box.children.length && box.clientWidth);
  const sizes = filled.map(measure);
  filled.map(plan).forEach((way, n) => place(filled[n], sizes[n], way));
}

/** The seats come first, since they hold boxes of cards. @param {Element} whole */
export function fit(whole) {
  fitBoxes(whole.querySelectorAll(".seats"), spreadSeats);
  fitBoxes(whole.querySelectorAll(".spread"), spreadCards);
}
