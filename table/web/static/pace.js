// How fast the table moves.

import { el } from "./dom.js";

/** @import { Setup } from "./replies.js" */

// The time to call or to catch does not shrink with the pace.
const SHORTEST_MOMENT = 3;
const STORED = "cardnight pace";
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Setup["paces"]} */
let paces = {};
let chosen = "normal";

function remembered(name) {
  try {
    if (name) localStorage.setItem(STORED, name);
    return localStorage.getItem(STORED);
  } catch {
    return null; // The browser keeps no site data.
  }
}

/** @param {Setup} setup */
export function learnPaces(setup) {
  if (chosen in paces) return;
  paces = setup.paces;
  chosen = [setup.pace, remembered()].find((name) => name && name in paces) ?? chosen;
}

/** Seconds for an opponent's move, a card's flight, and a call or a catch. */
export const beat = () => paces[chosen];
export const flight = () => (stillness.matches ? 0 : Math.min(0.5, beat() * 0.4));
export const moment = () => Math.max(SHORTEST_MOMENT, 2.5 * beat());

export function paceControl() {
  const onchange = (event) => remembered((chosen = event.target.value));
  const options = Object.keys(paces).map((name) =>
    el("option", { selected: name === chosen }, name),
  );
  return el(
    "label.pace",
    {},
    el("span", {}, "Pace"),
    el("select", { onchange, "aria-label": "Pace" }, options),
  );
}
