// The start screen's cards: a tap on one sets what it does. It edits `powers`, `wild` and `ranks`,
// and `special`, some of whose rules are a short way to give a rank a power.

import { cardArt, cardWords } from "../art/cards.js";
import { signWords } from "../art/signs.js";
import { ask, button, el, fill } from "../dom.js";

/** @import { Editing } from "../screens/start.js" */
/** @import { Ticks } from "./game.js" */

const SUITS = "CDHS";
const OUT = "out";
const DRAWS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => `draw ${number}`);
const TITLES = { none: "Nothing", skip: "Skip", reverse: "Reverse", again: "Play again" };
const FOR_A_RANK = { wild: "Wild", [OUT]: "Not in the deck" };

const isRank = (cards) => cards.length === 1;
const rankWord = (rank) => cardWords(`${rank}C`).split(" of ")[0];
const inWords = (cards) => (isRank(cards) ? `Every ${rankWord(cards)}` : `The ${cardWords(cards)}`);

/** The options, read and changed by a rank or a card. The server checks the result. */
class Cards {
  /** @param {Editing} editing */
  constructor({ draft, form }) {
    this.options = draft.options[draft.game];
    this.ranks = [...form.defaults.ranks];
    this.specials = form.fields.flatMap((field) => field.choices);
  }

  #special(rank) {
    const isOn = ({ name, gives }) => gives?.[0] === rank && this.options.special.includes(name);
    return this.specials.find(isOn);
  }

  /** What they would do with no entry of their own in `powers`. */
  #inherited(cards) {
    const ofRank = !isRank(cards) && this.options.powers[cards[0]];
    return ofRank || this.#special(cards[0])?.gives?.[1] || "none";
  }

  does(cards) {
    const { ranks, wild, powers } = this.options;
    if (!ranks.includes(cards[0])) return OUT;
    return cards[0] === wild ? "wild" : (powers[cards] ?? this.#inherited(cards));
  }

  set(cards, what) {
    const { options } = this;
    const stays = (rank) => (rank === cards[0] ? what !== OUT : options.ranks.includes(rank));
    options.ranks = this.ranks.filter(stays).join("");
    if (what === "wild") options.wild = cards;
    const special = this.#special(cards);
    if (special && special.gives?.[1] !== what)
      options.special = options.special.filter((name) => name !== special.name);
    if (what in FOR_A_RANK)
      for (const key of Object.keys(options.powers)) {
        if (key[0] === cards) delete options.powers[key];
      }
    else if (what === this.#inherited(cards)) delete options.powers[cards];
    else options.powers[cards] = what;
  }

  /** A button with the card's picture and sign. A rank is shown by a card that is like the rest. */
  tile(cards, attributes) {
    const all = [...SUITS].map((suit) => cards[0] + suit);
    const card = isRank(cards) ? (all.find((each) => !this.options.powers[each]) ?? all[0]) : cards;
    const does = this.does(cards);
    const sign = does === OUT || does === "none" ? undefined : does;
    const says = sign ? signWords(sign) : does === OUT ? "not in the deck" : "no power";
    return el(
      `button.power-card${does === OUT ? ".out" : ""}`,
      {
        type: "button",
        "data-key": `card ${cards}`,
        "aria-label": `${inWords(cards)}: ${says}`,
        ...attributes,
      },
      cardArt(card, true, sign),
    );
  }
}

/** @param {Cards} deck @param {string} first @param {() => void} changed */
async function edit(deck, first, changed) {
  const [rank] = first;
  const content = el("div.power-editor");
  let chosen = first;

  const choose = (cards) => () => ((chosen = cards), draw());
  const option = (what, title, label) =>
    button(title, () => (deck.set(chosen, what), changed(), draw()), {
      "aria-label": label,
      "aria-pressed": String(deck.does(chosen) === what),
    });
  const options = (titles) => Object.entries(titles).map(([what, title]) => option(what, title));

  function draw() {
    const singles = [...SUITS]
      .map((suit) => rank + suit)
      .filter((card, at) => at < deck.options.suits || card in deck.options.powers);
    const pressed = (cards) => ({ "aria-pressed": String(cards === chosen) });
    if (deck.does(rank) === "wild")
      return fill(
        content,
        el("p", {}, `${inWords(rank)} is wild: it fits on any card, and its player names a suit.`),
        el(
          "p.aside",
          {},
          "One rank is always wild. To change it, tap another card and choose Wild.",
        ),
      );
    fill(
      content,
      el(
        "div.row",
        {},
        button("All", choose(rank), { "aria-label": inWords(rank), ...pressed(rank) }),
        singles.map((card) => deck.tile(card, { onclick: choose(card), ...pressed(card) })),
      ),
      el("h3", {}, `${inWords(chosen)} does this:`),
      el("div.row", {}, options(TITLES), isRank(chosen) && options(FOR_A_RANK)),
      el("h3", {}, "Or it makes the next player draw:"),
      el(
        "div.row",
        {},
        DRAWS.map((what, n) => option(what, `+${n + 1}`, `Draw ${n + 1}`)),
      ),
    );
  }

  draw();
  await ask(`What does the ${rankWord(rank)} do?`, content, ["Done"]);
}

/** A rule that gives a power is ticked just when its rank has that power. @type {(editing: Editing) => Ticks} */
export function specialTicks(editing) {
  const deck = new Cards(editing);
  const { options } = deck;
  return {
    stateOf({ name, help, gives }) {
      if (!gives) return { on: options.special.includes(name), help };
      const [[rank, power], does] = [gives, deck.does(gives[0])];
      if (does in FOR_A_RANK)
        return {
          on: false,
          disabled: true,
          help: `${inWords(rank)} is ${FOR_A_RANK[does].toLowerCase()}.`,
        };
      const others = [...SUITS]
        .map((suit) => rank + suit)
        .filter((card) => deck.does(card) !== does);
      const except = others.map((card) => ` ${inWords(card)} has a rule of its own.`);
      return { on: does === power, help: help + except.join("") };
    },
    set({ name, gives }, on) {
      if (gives && deck.does(gives[0]) in FOR_A_RANK) return;
      if (gives && (on || deck.does(gives[0]) === gives[1])) delete options.powers[gives[0]];
      const stays = (each) => (each === name ? on : options.special.includes(each));
      options.special = deck.specials.map((each) => each.name).filter(stays);
    },
  };
}

/** @param {Editing} editing */
export function powersEditor(editing) {
  const deck = new Cards(editing);
  const singles = Object.keys(deck.options.powers).filter((cards) => !isRank(cards));
  const tile = (cards) => deck.tile(cards, { onclick: () => edit(deck, cards, editing.changed) });
  return el(
    "div",
    {},
    el("small", {}, "Tap a card to give it a power."),
    el("div.power-cards", {}, [...deck.ranks, ...singles].map(tile)),
  );
}
