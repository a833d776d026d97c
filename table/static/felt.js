// Draws one view of the table: the seats, the middle, the hand and the log. It knows no rule.

import { portrait } from "./art/animals.js";
import { cardArt, icon } from "./art/cards.js";
import { counted, el, fill, once, update } from "./dom.js";
import { Hand } from "./hand.js";
import { middleOf, stillCard } from "./middle.js";

const MOST_BACKS = 7;
const MOST_BADGES = 4;
const BUBBLE_MS = 1900;

export class Felt {
  /** `onMove(move, element)` is called for a card or button on the felt, legal or not. */
  constructor(table, onMove = null) {
    this.table = table;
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

  show(view) {
    this.view = view;
    const others = view.hands.filter((_, seat) => seat !== this.bottom).flat();
    this.cloth.classList.toggle("open", others.length > 0 && !others.includes(null));
    this.cloth.classList.toggle("ended", Boolean(view.result));
    this.cloth.classList.toggle("my-move", view.choices?.length > 0);
    this.advise(null);
    this.tiles.forEach((tile, seat) => this.#showSeat(tile, seat, view));
    this.hand.show(
      view,
      view.hands[this.bottom],
      view.offerer === this.bottom ? view.fan[view.raised] : null,
    );
    update(this.middle, middleOf(view, this));
    this.say(view.prompt);
  }

  #showSeat(tile, seat, view) {
    const cards = view.hands[seat];
    const safe = "fan" in view && cards.length === 0 && !view.dealing;
    const size = tile.querySelector(".size");
    fill(size, safe ? icon("tick") : String(cards.length));
    size.setAttribute("role", "img");
    size.setAttribute("aria-label", safe ? "safe" : counted(cards.length, "card"));
    tile.classList.toggle("safe", safe);
    tile.classList.toggle("offering", view.offerer === seat);
    tile.classList.toggle(
      "winner",
      view.result?.winners.length === 1 && view.result.winners[0] === seat,
    );
    tile.setAttribute("aria-current", view.turn === seat);
    const scored = view.scores && (view.target || view.scores[seat]);
    tile.querySelector(".score").textContent = scored ? `${view.scores[seat]} pts` : "";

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
    update(tile.querySelector(".held"), seat !== this.bottom && shown, adding);
  }

  #touchCard(element) {
    const { card } = element.dataset;
    const choice = this.view.choices.find((each) => each.card === card);
    if (choice || "pile" in this.view) this.onMove(choice?.move ?? card, element);
    else
      this.refuse(
        this.view.choices.length
          ? "Take a card from the fan, not from your hand."
          : "It is not your turn.",
        element,
      );
  }

  /** The line above the hand. `tone` is "refusal" or "coach". */
  say(text, tone = "") {
    if (this.prompt.textContent !== text) this.prompt.textContent = text;
    this.prompt.dataset.tone = tone;
  }

  refuse(why, element) {
    this.say(why, "refusal");
    element?.classList.add("shaking");
    setTimeout(() => element?.classList.remove("shaking"), 400);
  }

  /** Show the coach's share on each move, and which one was `played`. */
  advise(advice) {
    for (const badge of this.element.querySelectorAll(".share")) badge.remove();
    if (!advice) return;
    this.say(advice.text, "coach");
    for (const [rank, { move, card, share }] of advice.moves.entries()) {
      // A badge on every card of a big hand would hide the cards.
      if (rank >= MOST_BADGES && share < 0.05 && move !== advice.played) continue;
      const owner = this.view.turn === this.bottom ? this.hand.element : this.tiles[this.view.turn];
      const target = card
        ? owner.querySelector(`[data-card="${card}"]`)
        : this.element.querySelector(`[data-move="${move}"]`);
      const kind =
        move === advice.played ? ".played" : share === advice.moves[0].share ? ".best" : "";
      target?.append(el(`span.share${kind}`, {}, `${Math.round(share * 100)}%`));
    }
  }

  bubble(seat, words, kind) {
    const tile = this.tiles[seat];
    tile.querySelector(".bubble")?.remove();
    const bubble = el("span.bubble", { "data-kind": kind }, words);
    tile.append(bubble);
    const { left, right } = bubble.getBoundingClientRect();
    bubble.style.marginLeft = `${Math.max(0, 4 - left) - Math.max(0, right + 4 - document.documentElement.clientWidth)}px`;
    setTimeout(() => bubble.remove(), BUBBLE_MS);
  }

  /** Add to the log, or with `afresh` replace it. */
  write(lines, afresh = false) {
    if (afresh) this.log.replaceChildren();
    this.log.append(...lines.map((line) => el("li", {}, line)));
    while (this.log.children.length > 60) this.log.firstChild.remove();
    this.log.scrollTop = this.log.scrollHeight;
  }

  #area(place) {
    if (typeof place === "string") return this.middle.querySelector(`.${place}`) ?? this.middle;
    return place === this.bottom ? this.hand.element : this.tiles[place];
  }

  /** The cards on show in a place. A small screen leaves out the opponents' face-down ones. */
  cardsIn(place) {
    return [...this.#area(place).querySelectorAll(".card")].filter((card) => card.offsetParent);
  }

  /** The element that stands for a card in a place, or the nearest thing to it. */
  find(place, card, position) {
    const cards = this.cardsIn(place);
    if (place === "fan") return cards[position] ?? this.find(this.view.offerer, card);
    const nearest =
      cards.at(-1) ?? this.tiles[place]?.querySelector(".portrait") ?? this.#area(place);
    return cards.findLast((each) => each.dataset.card === card) ?? nearest;
  }

  /** Put the keyboard on a legal move, unless it is on a control already. */
  focusMove() {
    const active = document.activeElement;
    if (active !== document.body && !active.matches(".card:not(.legal)")) return;
    this.element.querySelector(".legal, .actions .gold")?.focus({ preventScroll: true });
  }

  #moveFocus(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const buttons = [...this.cloth.querySelectorAll("button")];
    const at = buttons.indexOf(event.target);
    if (!step || at < 0) return;
    event.preventDefault();
    buttons.at((at + step) % buttons.length).focus();
  }
}
