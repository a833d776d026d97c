// Speech bubbles, which cover no face, name or count of cards.

import { el, part } from "../dom.js";

const BUBBLE_MS = 1900;

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const boxOf = (element) => element.getBoundingClientRect();
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {HTMLElement} tile @param {string} words @param {string} kind */
export function speak(tile, words, kind) {
  tile.querySelector(".bubble")?.remove();
  const bubble = el("span.bubble", { "data-kind": kind }, words);
  part(tile, ".sitter").append(bubble);
  const felt = /** @type {HTMLElement} */ (tile.closest(".felt"));
  const moveInto = ({ left, top, right, bottom }) => {
    bubble.style.transform = "";
    const { x, y, width, height } = boxOf(bubble);
    const by = [clamp(x, left, right - width) - x, clamp(y, top, bottom - height) - y];
    bubble.style.transform = `translate(${by[0]}px, ${by[1]}px)`;
  };
  moveInto(boxOf(felt));
  // A small seat has no room for it, so it goes to the nearest spot in the middle of the table.
  const labels = [...felt.querySelectorAll(".portrait, .size, .who > b")].map(boxOf);
  if (labels.some((label) => overlap(label, boxOf(bubble)))) moveInto(boxOf(part(felt, ".middle")));
  const [face, own] = [boxOf(part(tile, ".portrait")), boxOf(bubble)];
  bubble.style.setProperty("--x", `${clamp(face.x + face.width / 2 - own.x, 6, own.width - 6)}px`);
  bubble.style.setProperty(
    "--y",
    `${clamp(face.y + face.height / 2 - own.y, 2, own.height - 2)}px`,
  );
  setTimeout(() => bubble.remove(), BUBBLE_MS);
}
