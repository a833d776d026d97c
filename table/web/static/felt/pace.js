// How fast the table moves.

import { el, remembered } from "../dom.js";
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
  for (const menu of document.querySelectorAll(".pace select"))
    Object.assign(menu, { value: name });
}

/** Seconds for an opponent's move, and for a card's flight. */
export const beat = () => paces[pace];
export const flight = () => (stillness.matches ? 0 : Math.min(0.5, beat() * 0.4));

/** @param {(name: string) => void} [onchoose] */
export function paceControl(onchoose) {
  const onchange = (event) => {
    remembered("pace", (pace = event.target.value));
    onchoose?.(pace);
    focusHome();
  };
  const options = Object.keys(paces).map((name) => el("option", { selected: name === pace }, name));
  const menu = el("select", { onchange, "aria-label": "Pace" }, options);
  return el("label.pace", {}, menu, el("span", { "aria-hidden": "true" }, "Pace"));
}
