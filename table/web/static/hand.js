// The hand at the bottom of the table. A big one overlaps, and then wraps into rows.

import { cardArt, cardWords } from "./art/cards.js";
import { el, setClasses } from "./dom.js";

/** @import { HandLook } from "./games/game.js" */
/** @import { Card, View } from "./replies.js" */

// The share of a card's width that must stay in sight: enough for its index, or for a picture.
const NARROWEST = { index: 0.36, picture: 0.66 };
const FINGER_PX = 30;
const MANY_CARDS = { index: 18, picture: 7 };

export class Hand {
  #cards = new Map();
  #narrowest = NARROWEST.index;

  constructor(onclick) {
    this.onclick = onclick;
    this.element = el("div.hand", { role: "group", "aria-label": onclick ? "Your hand" : "Hand" });
    new ResizeObserver(() => requestAnimationFrame(() => this.#arrange())).observe(this.element);
  }

  /**
   * A card that stays keeps its element, and so its focus.
   * @param {View} view @param {Card[]} cards @param {HandLook} look
   */
  show(view, cards, look) {
    const kept = new Map();
    cards.forEach((card, place) => {
      const key = `${card} ${place - cards.indexOf(card)}`;
      const element = this.#cards.get(key) ?? this.#newCard(card);
      const legal = Boolean(view.choices?.some((choice) => choice.card === card));
      const { classes, notes } = look.card(card, legal, place);
      element.setAttribute("aria-label", [cardWords(card), ...notes.filter(Boolean)].join(", "));
      setClasses(element, { legal, ...classes });
      kept.set(key, element);
    });
    for (const [key, element] of this.#cards) if (!kept.has(key)) element.remove();
    [...kept.values()].forEach((element, place) => {
      const there = this.element.children[place] ?? null;
      if (there !== element) this.element.insertBefore(element, there);
    });
    this.#cards = kept;
    const face = look.pictures ? "picture" : "index";
    this.#narrowest = NARROWEST[face];
    setClasses(this.element, {
      pictures: face === "picture",
      many: cards.length > MANY_CARDS[face],
    });
    this.#arrange();
  }

  #newCard(card) {
    const [tag, role] = this.onclick
      ? ["button", { type: "button", onclick: this.onclick }]
      : ["span", { role: "img" }];
    return el(`${tag}.card`, { ...role, "data-card": card }, cardArt(card));
  }

  #arrange() {
    const count = this.#cards.size;
    const width = this.#cards.values().next().value?.offsetWidth;
    if (!width) return;
    const spare = this.element.clientWidth - width;
    const rows = Math.ceil(
      count / Math.max(1, 1 + Math.floor(spare / Math.max(FINGER_PX, width * this.#narrowest))),
    );
    const across = Math.ceil(count / rows);
    const step = Math.min(width + 6, spare / Math.max(1, across - 1));
    this.element.style.gridTemplateColumns = `${`${step}px `.repeat(across - 1)}${width}px`;
  }
}
