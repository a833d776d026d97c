// Crazy Eights: a stock and a pile, with the suit to follow and the direction of play.

import { cardArt, suitArt } from "../art/cards.js";
import { drawing, line, moved, shape } from "../art/shapes.js";
import { counted, el } from "../dom.js";
import { isLegal, mover, stillCard } from "../felt/middle.js";
import { powersEditor, specialTicks } from "./crazy-eights-powers.js";

/** @import { Choice, View } from "../server/replies.js" */
/** @import { Game } from "./game.js" */

/**
 * @typedef {View & {pile: string[], stock: number, suit: string | null, direction: number,
 *   penalty: number, drawn: string | null, shouts: boolean}} EightsView
 */

const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const LENGTHS = [
  { name: false, title: "One round" },
  { name: true, title: "A match" },
];

/** @type {Game<EightsView>} */
export const crazyEights = {
  start: {
    cards: ["8C", "8H", "8S"],
    picks: { match: { title: "How long", choices: LENGTHS } },
    editors: { powers: powersEditor, wild: null, ranks: null },
    ticks: specialTicks,
    summary: ({ match, target }) => (match ? `a match to ${target ?? "…"} points` : "one round"),
  },
  keys: { d: "draw", p: "pass", h: "hint", l: "call", c: "catch" },
  keysLine: ({ shouts }) =>
    `D draws, P passes, H asks for a hint${shouts ? ", L is Last card!, C is Caught you!" : "."}`,
  middle: piles,
  hand(view, seat) {
    const drawnAt = view.hands[seat].lastIndexOf(view.drawn);
    const choosingCard = (view.choices ?? []).some((choice) => !choice.suit);
    return {
      card: (_, legal, at) => ({
        classes: { idle: choosingCard && !legal, drawn: at === drawnAt },
        notes: [legal && "playable", at === drawnAt && "just drawn"],
      }),
    };
  },
  actions(view) {
    const mayPass = isLegal(view, "pass");
    return [
      // These two always look the same, so that people must remember when to press them.
      view.shouts && { label: "Last card!", move: "call", kind: "shout", repeats: true },
      view.shouts && { label: "Caught you!", move: "catch", kind: "shout", repeats: true },
      { label: "Pass", move: "pass", kind: mayPass ? "gold" : "plain", disabled: !mayPass },
    ];
  },
  result: (view) => ({ seat: view.result?.winners[0], card: view.pile.at(-1) }),
  dealtFrom: "stock",
  runsOn: true,
};

function directionArt() {
  const arrow =
    line("M7 17A14 14 0 0 1 29 10", "currentColor", 4) +
    shape("M35 17 23 15l10-10z", "currentColor");
  return drawing(
    "direction",
    "0 0 40 40",
    () => `<g stroke-linecap="round">${arrow}${moved("rotate(180 20 20)", arrow)}</g>`,
  );
}

/** @type {Game<EightsView>["middle"]} */
function piles(view, viewpoint) {
  const verb = view.penalty ? `Take ${view.penalty}` : "Draw";
  const stock = mover(
    `card${view.stock ? "" : ".empty"}`,
    "draw",
    `${verb}: the stock has ${counted(view.stock, "card")}`,
    view,
    viewpoint,
    cardArt(null),
    el("span.tag", {}, isLegal(view, "draw") ? verb : String(view.stock)),
    view.penalty > 0 && el("b.penalty", {}, `+${view.penalty}`),
  );
  stock.toggleAttribute("data-repeats", true);
  const pile = view.pile.map((card, place) => {
    const element = stillCard(card);
    // A card keeps its slant as others land on it.
    element.style.rotate = `${((card.charCodeAt(0) * 7 + card.charCodeAt(1) * 3) % 17) - 8}deg`;
    if (place < view.pile.length - 1) element.setAttribute("aria-hidden", "true");
    return element;
  });
  const way = view.direction > 0 ? "clockwise" : "anticlockwise";
  const suits = (view.choices ?? []).filter((choice) => choice.suit);
  /** @param {Choice} choice */
  const suitButton = ({ move, suit }) =>
    mover(
      "suit-choice",
      move,
      `Name ${move}`,
      view,
      viewpoint,
      suitArt(suit),
      el("small", {}, move),
    );
  return [
    el(
      "div.piles",
      {},
      el(
        `div.token.direction.${way}`,
        {},
        el("span.disc", {}, directionArt()),
        el("small", {}, way),
      ),
      el("div.stock", {}, stock),
      el("div.pile", { role: "group", "aria-label": "Top card" }, pile),
      el(
        "div.token.suit",
        {},
        el("span.disc", {}, view.suit ? suitArt(view.suit) : "?"),
        el("small", {}, view.suit ? SUIT_NAMES[view.suit] : "suit"),
      ),
    ),
    suits.length > 0 &&
      el("div.suits", { role: "group", "aria-label": "Name a suit" }, suits.map(suitButton)),
  ];
}
