// Draws one view of the table: the seats, the middle, the hand and the log. It knows no rule.

import { portrait } from "./art/animals.js";
import { cardArt, icon } from "./art/cards.js";
import { counted, el, fill, once, part, setClasses, update } from "./dom.js";
import { GAMES } from "./games/list.js";
import { Hand } from "./hand.js";
import { resultPaper, stillCard } from "./middle.js";

/** @import { Game } from "./games/game.js" */
/** @import { OnMove } from "./middle.js" */
/** @import { Advice, Card, Place, Seat, Table, View } from "./replies.js" */

const MOST_BACKS = 7;
const MOST_BADGES = 4;
const BUBBLE_MS = 1900;

export class Felt {
  /**
   * `onMove(move, element)` is called for a card or button on the felt, legal or not.
   * @param {Table} table @param {OnMove | null} [onMove]
   */
  constructor(table, onMove = null) {
    this.table = table;
    /** @type {View} */
    this.view = table.view;
    /** @type {Game} */
    this.game = GAMES[table.view.game];
    this.onMove = onMove;
    this.bottom = table.view.me ?? 0;
    this.tiles = table.seats.map((seat, number) => this.#tile(seat, number));
    this.hand = new Hand(
      onMove && table.view.me !== null && once((event) => this.#touchCard(event.currentTarget)),
    );
    this.middle = el("div.middle");
    this.prompt = el("p.prompt", { role: "status" });
    this.actions = el("div.actions");
    this.log = el("ol", { tabindex: 0, "aria-label": "What happened" });

    new ResizeObserver(() => this.write([])).observe(this.log);

    const others = this.tiles
      .map((_, n) => this.tiles[(this.bottom + n) % this.tiles.length])
      .slice(1);
    const side = others.length >= 8 ? 2 : others.length >= 3 ? 1 : 0;
    const groups = {
      left: others.slice(0, side),
      top: others.slice(side, others.length - side),
      right: others.slice(others.length - side),
    };
    this.cloth = el(
      "section.felt",
      {
        "aria-label": "The table",
        "data-game": table.view.game,
        "data-crowd": others.length > 5 ? "many" : others.length > 2 ? "some" : "few",
      },
      el(
        "div.seats",
        {},
        Object.entries(groups).map(([where, tiles]) => el(`div.${where}`, {}, tiles)),
      ),
      this.middle,
      el("div.mine", {}, this.tiles[this.bottom], this.prompt),
      this.hand.element,
    );
    const log = el("aside.log", { role: "log" }, el("h2", {}, "What happened"), this.log);
    this.element = el("div.room", {}, this.cloth, this.actions, log);
    this.element.addEventListener("keydown", (event) => this.#moveFocus(event));
  }

  /** @param {Seat} seat @param {number} number */
  #tile(seat, number) {
    return el(
      "div.seat",
      { role: "group", "aria-label": seat.name, "data-seat": number },
      el("span.portrait", {}, portrait(seat, number), el("b.size")),
      el(
        "span.who",
        {},
        el("b", {}, seat.name),
        seat.agent && el("small", {}, seat.agent),
        el("span.score"),
      ),
      el("span.held"),
    );
  }

  /** @param {View} view */
  show(view) {
    this.view = view;
    const others = view.hands.filter((_, seat) => seat !== this.bottom).flat();
    this.cloth.classList.toggle("open", others.length > 0 && !others.includes(null));
    this.cloth.classList.toggle("ended", Boolean(view.result));
    this.cloth.classList.toggle("my-move", Boolean(view.choices?.length));
    this.advise(null);
    this.tiles.forEach((tile, seat) => this.#showSeat(tile, seat, view));
    this.hand.show(view, view.hands[this.bottom], this.game.hand(view, this.bottom));
    update(
      this.middle,
      view.result
        ? resultPaper(view.result, this.game.resultCard(view))
        : this.game.middle(view, this),
    );
    this.say(view.prompt);
  }

  /** @param {HTMLElement} tile @param {number} seat @param {View} view */
  #showSeat(tile, seat, view) {
    const cards = view.hands[seat];
    const { classes, badge } = this.game.seat?.(view, seat) ?? {};
    const size = part(tile, ".size");
    fill(size, badge ? icon(badge.picture) : String(cards.length));
    size.setAttribute("role", "img");
    size.setAttribute("aria-label", badge ? badge.label : counted(cards.length, "card"));
    const winner = view.result?.winners.length === 1 && view.result.winners[0] === seat;
    setClasses(tile, { ...classes, winner });
    tile.setAttribute("aria-current", String(view.turn === seat));
    const scored = view.scores && (view.target || view.scores[seat]);
    part(tile, ".score").textContent = scored ? `${view.scores?.[seat]} pts` : "";

    const points = view.result?.points?.[seat] ?? [];
    const sum = points.reduce((total, each) => total + each, 0);
    const adding =
      points.length > 0 &&
      el(
        "small.sum",
        {},
        points.length > 1 && `${points.join(" + ")} = `,
        el("b", {}, String(sum)),
      );
    const hidden = cards.includes(null);
    const backs = cards
      .slice(0, MOST_BACKS)
      .map((_, n, all) => el("span.card", { "--turn": n - (all.length - 1) / 2 }, cardArt(null)));
    const shown = hidden
      ? el("span.backs", {}, backs)
      : el(
          "span.faces",
          {},
          cards.map((card) => stillCard(card, true)),
        );
    update(part(tile, ".held"), seat !== this.bottom && shown, adding);
  }

  #touchCard(element) {
    const { card } = element.dataset;
    const choice = this.view.choices?.find((each) => each.card === card);
    const refusal = !choice && this.game.refusal?.(this.view);
    if (refusal) this.refuse(refusal, element);
    else this.onMove?.(choice?.move ?? card, element);
  }

  /** @param {string} text The line above the hand. @param {"" | "refusal" | "coach"} [tone] */
  say(text, tone = "") {
    if (this.prompt.textContent !== text) this.prompt.textContent = text;
    this.prompt.dataset.tone = tone;
  }

  /** @param {string} why @param {Element} [element] */
  refuse(why, element) {
    this.say(why, "refusal");
    element?.classList.add("shaking");
    setTimeout(() => element?.classList.remove("shaking"), 400);
  }

  /**
   * Show what each move costs beside the coach's own, and which one was `played`.
   * @param {Advice | null} advice
   */
  advise(advice) {
    for (const badge of this.element.querySelectorAll(".share")) badge.remove();
    if (!advice) return;
    this.say(advice.text, "coach");
    const owner = this.#area(this.view.turn ?? this.bottom);
    for (const [rank, { move, card, cost }] of advice.moves.entries()) {
      // A badge on every card of a big hand would hide the cards.
      if (rank >= MOST_BADGES && cost !== 0 && move !== advice.played) continue;
      const target = card
        ? owner.querySelector(`[data-card="${card}"]`)
        : this.element.querySelector(`[data-move="${move}"]`);
      const kind = move === advice.played ? ".played" : rank === 0 ? ".best" : "";
      const points = cost ? `${cost > 0 ? "−" : "+"}${Math.max(Math.round(Math.abs(cost)), 1)}` : "≈";
      target?.append(el(`span.share${kind}`, {}, rank === 0 ? "" : points));
    }
  }

  /** @param {number} seat @param {string} words @param {string} kind */
  bubble(seat, words, kind) {
    const tile = this.tiles[seat];
    tile.querySelector(".bubble")?.remove();
    const bubble = el("span.bubble", { "data-kind": kind }, words);
    tile.append(bubble);
    const { left, right } = bubble.getBoundingClientRect();
    bubble.style.marginLeft = `${Math.max(0, 4 - left) - Math.max(0, right + 4 - document.documentElement.clientWidth)}px`;
    setTimeout(() => bubble.remove(), BUBBLE_MS);
  }

  /**
   * Add to the log, or with `afresh` replace it.
   * @param {string[]} lines
   */
  write(lines, afresh = false) {
    if (afresh) this.log.replaceChildren();
    this.log.append(...lines.map((line) => el("li", {}, line)));
    while (this.log.children.length > 60) this.log.children[0].remove();
    this.log.scrollTop = this.log.scrollHeight;
  }

  #area(place) {
    if (typeof place === "string") return this.middle.querySelector(`.${place}`) ?? this.middle;
    return place === this.bottom ? this.hand.element : this.tiles[place];
  }

  /**
   * The cards on show in a place. A small screen leaves out the opponents' face-down ones.
   * @param {Place} place
   */
  cardsIn(place) {
    /** @type {NodeListOf<HTMLElement>} */
    const cards = this.#area(place).querySelectorAll(".card");
    return [...cards].filter((card) => card.offsetParent);
  }

  /**
   * The element that stands for a card in a place, or the nearest thing to it.
   * @type {(place: Place, card?: Card, position?: number) => HTMLElement}
   */
  find(place, card = null, position = -1) {
    const cards = this.cardsIn(place);
    const holder = this.game.holder?.(this.view, place) ?? null;
    if (holder !== null) return cards[position] ?? this.find(holder, card);
    const nearest =
      cards.at(-1) ?? this.tiles[place]?.querySelector(".portrait") ?? this.#area(place);
    return cards.findLast((each) => each.dataset.card === card) ?? nearest;
  }

  /** Put the keyboard on a legal move, unless it is on a control already. */
  focusMove() {
    const active = document.activeElement;
    if (active !== document.body && !active?.matches(".card:not(.legal)")) return;
    const move = this.element.querySelector(".legal, .actions .gold");
    if (move instanceof HTMLElement) move.focus({ preventScroll: true });
  }

  #moveFocus(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const buttons = [...this.cloth.querySelectorAll("button")];
    const at = buttons.indexOf(event.target);
    if (!step || at < 0) return;
    event.preventDefault();
    buttons.at((at + step) % buttons.length)?.focus();
  }
}
