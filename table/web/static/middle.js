// What lies between the players: the parts for a game's own picture, and the round's result.

import { cardArt, cardWords } from "./art/cards.js";
import { el, once } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Card, Result, Table, View } from "./replies.js" */

/**
 * @typedef {(move: string, element: Element) => void} OnMove
 * @typedef {{table: Table, bottom: number, onMove: OnMove | null}} Sitting Who sits where, and
 *   what a touch does.
 */

/** @type {(view: View, move: string) => boolean} */
export const isLegal = (view, move) => (view.choices ?? []).some((choice) => choice.move === move);

/** @type {(card: Card, small?: boolean) => HTMLElement} */
export const stillCard = (card, small = false) =>
  el(
    "span.card",
    { role: "img", "aria-label": cardWords(card), "data-card": card },
    cardArt(card, small),
  );

/**
 * Something on the felt that makes a move: a button for a player, and a picture for a watcher.
 * @type {(kind: string, move: string, label: string, view: View, sitting: Sitting,
 *   ...content: Child[]) => HTMLElement}
 */
export function mover(kind, move, label, view, { onMove }, ...content) {
  const legal = isLegal(view, move) ? ".legal" : "";
  const named = { "aria-label": label, "data-move": move };
  if (!onMove || view.me === null) return el(`span.${kind}`, { ...named, role: "img" }, content);
  const onclick = once((event) => onMove(move, event.currentTarget));
  return el(
    `button.${kind}${legal}`,
    { ...named, type: "button", "data-key": move, onclick },
    content,
  );
}

/** @type {(result: Result, card?: Card) => HTMLElement} */
export function resultPaper({ headline, detail }, card) {
  return el(
    "div.result.paper",
    {},
    card && stillCard(card),
    el("div", { role: "status" }, el("h2", {}, headline), el("p", {}, detail)),
  );
}
