// The hand at the bottom of the table.

import { cardArt, signedWords } from "../art/cards.js";
import { signWords } from "../art/signs.js";
import { el, setClasses } from "../dom.js";

/** @import { HandLook } from "../games/game.js" */
/** @import { Card, View } from "../server/replies.js" */

export class Hand {
  #cards = new Map();
  element = el("div.hand.spread", { role: "group" });

  /**
   * A card still held keeps its element, and so its focus. Without `onclick`, cards are images.
   * @param {View} view @param {Card[]} cards @param {HandLook} look @param {Function | null} onclick
   */
  show(view, cards, look, onclick) {
    const kept = new Map();
    cards.forEach((card, place) => {
      const key = `${card} ${place - cards.indexOf(card)} ${Boolean(onclick)}`;
      const sign = view.signs[card ?? ""];
      const element = this.#cards.get(key) ?? newCard(card, sign, onclick);
      const legal = Boolean(view.choices?.some((choice) => choice.card === card));
      const { classes, notes } = card ? look.card(card, legal, place) : { classes: {}, notes: [] };
      element.setAttribute(
        "aria-label",
        [signedWords(card, sign), ...notes.filter(Boolean)].join(", "),
      );
      if (sign) element.title = signWords(sign);
      setClasses(element, { legal, arrived: false, ...classes });
      kept.set(key, element);
    });
    // While a turn goes on, a card that is played leaves a gap, so that the next one stays put.
    const arrives = [...kept.keys()].some((key) => !this.#cards.has(key));
    for (const [key, element] of this.#cards)
      if (!kept.has(key)) element.replaceWith(el("span.gap"));
    if (arrives || !onclick || view.turn !== view.me) this.#closeUp([...kept.values()]);
    this.#cards = kept;
    this.element.setAttribute("aria-label", onclick ? "Your hand" : "Hand");
    setClasses(this.element, { pictures: Boolean(look.pictures) });
  }

  /** @param {Element[]} cards */
  #closeUp(cards) {
    for (const gap of this.element.querySelectorAll(".gap")) gap.remove();
    cards.forEach((card, place) => {
      const there = this.element.children[place] ?? null;
      if (there !== card) this.element.insertBefore(card, there);
    });
  }
}

function newCard(card, sign, onclick) {
  const [tag, role] = onclick ? ["button", { type: "button", onclick }] : ["span", { role: "img" }];
  return el(`${tag}.card`, { ...role, "data-card": card }, cardArt(card, false, sign));
}
