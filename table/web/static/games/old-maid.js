// Old Maid: the fan on offer, and the pairs that have gone down.

import { paws, portrait } from "../art/animals.js";
import { cardArt, icon, signedWords } from "../art/cards.js";
import { counted, el } from "../dom.js";
import { isLegal, mover, stillCard } from "../felt/middle.js";

/** @import { Card, View } from "../server/replies.js" */
/** @import { Game } from "./game.js" */

/**
 * @typedef {View & {pairs: string[][], fan: Card[], raised: number | null, offerer: number | null,
 *   taker: number | null, old_maid: string | null}} MaidView
 */

/** @type {Game<MaidView>} */
export const oldMaid = {
  start: {
    cards: ["P7", "P16", "OM"],
    picks: { deck: { cards: { standard: "QS", picture: "P8" } } },
    summary: ({ deck, tease }) =>
      `${deck === "picture" ? "pictures" : "playing cards"}${tease ? ", with Tease" : ""}`,
    noLevels: ({ tease }) =>
      !tease &&
      "Old Maid is pure chance, so no opponent is harder than another. Tease, under Rules, adds some skill.",
  },
  keys: { h: "hint" },
  keysLine: () => "H asks for a hint",
  middle: fanAndPairs,
  hand(view, seat) {
    const raised = view.offerer === seat && view.raised !== null && view.fan[view.raised];
    return {
      pictures: view.old_maid === "OM",
      card: (card, legal) => ({
        classes: { raised: card === raised, "old-maid": card === view.old_maid },
        notes: [legal && "can be raised", card === raised && "raised"],
      }),
    };
  },
  actions: (view) => [
    isLegal(view, "raise none") && {
      label: "Raise none",
      move: "raise none",
      kind: "gold",
      picture: "level",
    },
  ],
  result: ({ hands }) => ({ seat: hands.findIndex((hand) => hand.length), card: hands.flat()[0] }),
  dealtFrom: "fan",
  seat(view, seat) {
    const safe = view.hands[seat].length === 0 && !view.dealing;
    return {
      classes: { safe, offering: view.offerer === seat },
      badge: safe && { picture: "tick", label: "safe" },
      mood: safe ? "glad" : "calm",
    };
  },
  refusal: (view) =>
    view.choices?.length ? "Take a card from the fan, not from your hand." : "It is not your turn.",
  holder: (view, place) => (place === "fan" && !view.dealing ? view.offerer : null),
};

/** @type {Game<MaidView>["middle"]} */
function fanAndPairs(view, viewpoint) {
  const mine = view.choices?.some((choice) => "position" in choice);
  // The fan of the seat at the bottom is not drawn, since its hand is already on show.
  const cards = (view.offerer === viewpoint.bottom ? [] : view.fan).map((card, position, all) => {
    const raised = position === view.raised;
    const sign = view.signs[card ?? ""];
    const label = `${card ? signedWords(card, sign) : `Card ${position + 1} of ${all.length}`}${raised ? ", raised" : ""}`;
    const element = mover(
      `card${raised ? ".raised" : ""}`,
      `position ${position}`,
      label,
      view,
      viewpoint,
      cardArt(card, false, sign),
    );
    element.style.setProperty("--turn", String((position - (all.length - 1) / 2) / all.length));
    return element;
  });
  const pairs = view.pairs.map((pair) =>
    el(
      "span.pair",
      {},
      pair.map((card) => stillCard(card, true)),
    ),
  );
  const offerer = cards.length > 0 ? view.offerer : null;
  const owner = offerer !== null && viewpoint.table.seats[offerer];
  const down = `${counted(pairs.length, "pair")} down`;
  return [
    el(
      "div.offers",
      {},
      el("div.pairs.spread", { role: "group", "aria-label": down }, pairs),
      el(
        "div.offer",
        {},
        el("span.owner", {}, owner && portrait(owner, offerer)),
        el(
          "div.fan.spread",
          { role: "group", "aria-label": owner && `${owner.name}'s fan` },
          cards,
        ),
        el("span.paws", {}, owner && paws(owner, offerer)),
        mine && el("span.pointer", {}, icon("down")),
      ),
    ),
  ];
}
