// Building blocks for a game's `middle`: what lies between the players.

import { cardArt, signedWords } from "../art/cards.js";
import { el } from "../dom.js";

/** @import { Child } from "../dom.js" */
/** @import { Card, Table, View } from "../server/replies.js" */

/**
 * @typedef {(move: string, element: Element) => void} OnMove
 * @typedef {{table: Table, bottom: number, onMove: OnMove | null}} Viewpoint Who sits where, and
 *   the handler for a move.
 */

/** @type {(view: View, move: string) => boolean} */
export const isLegal = (view, move) => (view.choices ?? []).some((choice) => choice.move === move);

/** @type {(card: Card, small?: boolean, sign?: string) => HTMLElement} */
export const stillCard = (card, small = false, sign = "") =>
  el(
    "span.card",
    { role: "img", "aria-label": signedWords(card, sign), "data-card": card },
    cardArt(card, small, sign),
  );

/**
 * An element on the felt that makes a move: a button for a player, and an image for a spectator.
 * @type {(kind: string, move: string, label: string, view: View, viewpoint: Viewpoint,
 *   ...content: Child[]) => HTMLElement}
 */
export function mover(kind, move, label, view, { onMove }, ...content) {
  const legal = isLegal(view, move) ? ".legal" : "";
  const named = { "aria-label": label, "data-move": move };
  if (!onMove || view.me === null) return el(`span.${kind}`, { ...named, role: "img" }, content);
  const onclick = (event) => onMove(move, event.currentTarget);
  return el(
    `button.${kind}${legal}`,
    { ...named, type: "button", "data-key": move, onclick },
    content,
  );
}
