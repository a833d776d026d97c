// How fast the table moves.

import { el, menu, remembered } from "../dom.js";
import { focusHome } from "../focus.js";

/** @import { Lobby } from "../server/replies.js" */

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Lobby["paces"]} */
let paces = {};
export let pace = "normal";

/** @param {Lobby} lobby */
export function learnPaces(lobby) {
  if (pace in paces) return;
  paces = lobby.paces;
  pace = [lobby.pace, remembered("pace")].find((name) => name && name in paces) ?? pace;
}

/** @param {string} name */
export function setPace(name) {
  pace = name;
  for (const option of document.querySelectorAll(".pace option")) {
    const selected = option.textContent === name;
    Object.assign(option, { selected, defaultSelected: selected });
  }
}

/** Seconds for an opponent's move, and for a card's flight. */
export const beat = () => paces[pace];
export const flight = () => (stillness.matches ? 0 : Math.min(0.5, beat() * 0.4));

/** @param {(name: string) => unknown} [onchoose] The pace changes only if this succeeds. */
export function paceControl(onchoose) {
  async function choose({ target: { value } }) {
    await onchoose?.(value);
    setPace(value);
    remembered("pace", value);
    focusHome();
  }
  const options = Object.keys(paces).map((name) => el("option", { selected: name === pace }, name));
  const label = el("span", { "aria-hidden": "true" }, "Pace");
  return el("label.pace", {}, menu("Pace", options, choose), label);
}
