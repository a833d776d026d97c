// Lays out any number of cards or seats in a box of any size, as large as they can be.

const TALL = 1.4; // A card's height, in widths.
const APART = 1.07;
const FINGER_PX = 32;
const [SIDE_SHARE, TOP_SHARE] = [0.2, 0.36]; // The most of the ring that its seats may take.
const ROOMY_EMS = 34; // A ring this wide has seats at its sides even if they would fit along the top.

/** The way with the highest score, or an earlier one that is nearly as good. */
const best = (ways) => ways.reduce((most, way) => (way.score > most.score * 1.02 ? way : most));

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
  return best(ways);
}

/** Set items `step` and rows `drop` pixels apart. `--sink` is 0 for the top, and 1 for the foot. */
function place(box, { room, headroom, number }, { across, rows, width, height, step, drop }) {
  const items = [...box.children];
  const top = (headroom - height - (rows - 1) * drop) * number("--sink");
  items.forEach((item, n) => {
    const row = Math.floor(n / across);
    const inRow = Math.min(across, items.length - row * across);
    const left = (room - width - (inRow - 1) * step) / 2;
    item.style.left = `${left + (n % across) * step}px`;
    item.style.top = `${top + row * drop}px`;
  });
  setSize(box, width, height);
  box.dataset.rows = rows;
}

function setSize(box, width, height) {
  box.style.setProperty("--width", `${width}px`);
  box.style.setProperty("--height", `${height}px`);
}

/** The box's size, and readers of its custom properties. `--widest` and the like are in ems. */
function measure(box) {
  const style = getComputedStyle(box);
  const number = (name) => Number(style.getPropertyValue(name));
  const em = parseFloat(style.fontSize);
  const ems = (name) => number(name) * em;
  return { number, ems, em, room: box.clientWidth, headroom: box.clientHeight };
}

/** `--beside` and `--below` are how much of a card must stay in sight, in card widths. */
function spreadCards(box) {
  const { number, ems, room, headroom } = measure(box);
  const touched = box.querySelector("button");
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

/** Seat the players clockwise: up the left side, along the top and down the right side. */
function seatRound(box) {
  const { number, ems, em, room, headroom } = measure(box);
  const seats = [...box.children];
  const ways = Array.from({ length: Math.ceil(seats.length / 2) }, (_, side) => {
    const top = seats.length - 2 * side;
    const width = Math.min(ems("--widest"), room / top - 2, side ? room * SIDE_SHARE : room);
    const height = Math.min(ems("--tallest"), headroom * TOP_SHARE, headroom / (side + 1) - 2);
    const liking = side && room > ROOMY_EMS * em ? 1.2 : 1;
    return {
      side,
      top,
      width,
      height,
      score: Math.min(width / number("--shape"), height) * liking,
    };
  });
  const { side, top, width, height } = best(ways);
  // The offset of the nth of `count` seats of a `size`, spread evenly over a `length`.
  const along = (n, count, length, size) => ((n + 0.5) * length) / count - size / 2;
  const down = (n) => height + along(n, side, headroom - height, height);
  seats.forEach((seat, n) => {
    const [left, y] =
      n < side
        ? [0, down(side - 1 - n)]
        : n < side + top
          ? [along(n - side, top, room, width), 0]
          : [room - width, down(n - side - top)];
    Object.assign(seat.style, { left: `${left}px`, top: `${y}px` });
  });
  setSize(box, width, height);
  box.parentElement.style.setProperty("--inside", `${height}px ${side ? width + 2 : 0}px 0`);
}

/** Measure all the boxes before placing any, so that the browser does not reflow for each. */
function fitBoxes(boxes, plan) {
  const filled = [...boxes].filter((box) => box.children.length && box.clientWidth);
  const sizes = filled.map(measure);
  filled.map(plan).forEach((way, n) => place(filled[n], sizes[n], way));
}

/** The seats come first, since they hold boxes of cards. @param {Element} whole */
export function fit(whole) {
  whole.querySelectorAll(".felt.ringed .seats").forEach(seatRound);
  fitBoxes(whole.querySelectorAll(".felt:not(.ringed) .seats"), spreadSeats);
  fitBoxes(whole.querySelectorAll(".spread"), spreadCards);
}
