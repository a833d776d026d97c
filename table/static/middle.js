// What lies between the players: each game's own picture, or the round's result.

import { cardArt, cardWords, icon, suitArt } from "./art/cards.js";
import { drawing, line, moved, shape } from "./art/shapes.js";
import { counted, el, once } from "./dom.js";

const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const MIDDLES = { "crazy-eights": piles, "old-maid": fanAndPairs };

export function middleOf(view, felt) {
  return view.result ? result(view) : MIDDLES[view.game](view, felt);
}

export const stillCard = (card, small = false) =>
  el(
    "span.card",
    { role: "img", "aria-label": cardWords(card), "data-card": card },
    cardArt(card, small),
  );

/** Something on the felt that makes a move: a button for a player, and a picture for a watcher. */
function mover(kind, move, label, view, felt, ...content) {
  const legal = view.choices?.some((choice) => choice.move === move) ? ".legal" : "";
  const named = { "aria-label": label, "data-move": move };
  if (!felt.onMove || view.me === null)
    return el(`span.${kind}`, { ...named, role: "img" }, content);
  const onclick = once((event) => felt.onMove(move, event.currentTarget));
  return el(
    `button.${kind}${legal}`,
    { ...named, type: "button", "data-key": move, onclick },
    content,
  );
}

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

function piles(view, felt) {
  const verb = view.penalty ? `Take ${view.penalty}` : "Draw";
  const stock = mover(
    `card${view.stock ? "" : ".empty"}`,
    "draw",
    `${verb}: the stock has ${counted(view.stock, "card")}`,
    view,
    felt,
    cardArt(null),
    el(
      "span.tag",
      {},
      view.choices?.some((choice) => choice.move === "draw") ? verb : String(view.stock),
    ),
    view.penalty > 0 && el("b.penalty", {}, `+${view.penalty}`),
  );
  const pile = view.pile.map((card, place) => {
    const element = stillCard(card);
    // A card keeps its slant as others land on it.
    element.style.rotate = `${((card.charCodeAt(0) * 7 + card.charCodeAt(1) * 3) % 17) - 8}deg`;
    if (place < view.pile.length - 1) element.setAttribute("aria-hidden", true);
    return element;
  });
  const way = view.direction > 0 ? "clockwise" : "anticlockwise";
  const suits = (view.choices ?? []).filter((choice) => choice.suit);
  const suitButton = ({ move, suit }) =>
    mover("suit-choice", move, `Name ${move}`, view, felt, suitArt(suit), el("small", {}, move));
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
        el("small", {}, SUIT_NAMES[view.suit] ?? "suit"),
      ),
    ),
    suits.length > 0 &&
      el("div.suits", { role: "group", "aria-label": "Name a suit" }, suits.map(suitButton)),
  ];
}

function fanAndPairs(view, felt) {
  const mine = view.choices?.some((choice) => "position" in choice);
  // The hand at the bottom is its own fan.
  const cards = (view.offerer === felt.bottom ? [] : view.fan).map((card, position, all) => {
    const raised = position === view.raised;
    const label = `${card ? cardWords(card) : `Card ${position + 1} of ${all.length}`}${raised ? ", raised" : ""}`;
    const element = mover(
      `card${raised ? ".raised" : ""}`,
      `position ${position}`,
      label,
      view,
      felt,
      cardArt(card),
    );
    element.style.setProperty("--turn", position - (all.length - 1) / 2);
    return element;
  });
  const pairs = view.pairs.map((pair) =>
    el(
      "span.pair",
      {},
      pair.map((card) => stillCard(card, true)),
    ),
  );
  const owner = cards.length > 0 && `${felt.table.seats[view.offerer].name}'s fan`;
  return [
    el(
      "div.pairs",
      { role: "group", "aria-label": `${counted(pairs.length, "pair")} down` },
      pairs,
    ),
    el(
      "div.offer",
      {},
      mine && el("span.pointer", {}, icon("down")),
      el(
        "div.fan",
        { role: "group", "aria-label": owner, "--count": Math.max(2, cards.length) },
        cards,
      ),
    ),
  ];
}

function result(view) {
  const card = view.pile?.at(-1) ?? (view.result.winners.length > 0 && view.hands.flat()[0]);
  return el(
    "div.result.paper",
    {},
    card && stillCard(card),
    el(
      "div",
      { role: "status" },
      el("h2", {}, view.result.headline),
      el("p", {}, view.result.detail),
    ),
  );
}
