// Draws one view of the table: the seats, the middle, the hand and the log. It knows no rule.

import { el, setClasses, update } from "../dom.js";
import { speak } from "./bubble.js";
import { fit } from "./fit.js";
import { GAMES } from "../games/list.js";
import { Hand } from "./hand.js";
import { showQuestion } from "../presses.js";
import { endingOf, resultPicture, resultWords } from "./result.js";
import { newTile, react, showTile } from "./tile.js";

/** @import { Game } from "../games/game.js" */
/** @import { OnMove } from "./middle.js" */
/** @import { Advice, Card, Mood, Place, Table, View } from "../server/replies.js" */

const REFUSAL_MS = 3000;

export class Felt {
  #refusing = 0;

  /**
   * `onMove` is called for a button on the felt, and `onCard` for a card of the hand, legal or not.
   * @param {Table} table @param {OnMove | null} [onMove] @param {OnMove | null} [onCard]
   */
  constructor(table, onMove = null, onCard = null) {
    this.table = table;
    /** @type {View} */
    this.view = table.view;
    /** @type {Game} */
    this.game = GAMES[table.view.game];
    this.onMove = onMove;
    this.onclick = onCard && (({ currentTarget: card }) => onCard(card.dataset.card, card));
    this.bottom = table.here[0] ?? 0;
    this.tiles = table.seats.map(newTile);
    this.hand = new Hand();
    this.seats = el("div.seats");
    this.own = el("div.own");
    this.middle = el("div.middle");
    this.prompt = el("p.prompt", { tabindex: -1 });
    // The log tells a screen reader what the others do, so this has only what is said to the user.
    this.aloud = el("p.aloud", { role: "status" });
    this.chips = el("div.chips");
    this.picture = el("div.picture");
    this.words = el("div.words", { tabindex: -1 });
    this.log = el("ol", { tabindex: 0, "aria-label": "What happened" });

    // The screen that owns the felt fills these.
    this.notice = el("div.notice", { role: "alert" });
    this.curtain = el("div.curtain");
    this.afterwards = el("div.row");
    this.actions = el("div.actions");
    this.aside = el("aside.log", {}, el("div", { role: "log" }, this.log));

    this.result = el(
      "div.result.paper",
      {},
      this.picture,
      el("div", {}, this.words, this.afterwards),
    );
    this.holding = el("div.holding", {}, this.hand.element, this.curtain);
    this.element = el(
      "section.felt",
      { "aria-label": "The table", "data-game": table.view.game },
      [this.notice, el("div.ring", {}, this.seats, this.middle), this.result, this.aloud],
      [el("div.mine", {}, this.own, this.prompt, this.chips), this.holding],
    );
    this.parts = [this.element, this.actions, this.aside];
    const resized = new ResizeObserver(() => (fit(this.element), this.#scrollLog()));
    for (const box of [this.seats, this.holding]) resized.observe(box);
  }

  /** @param {View} view */
  show(view) {
    const { table, game, tiles } = this;
    const { result, hands } = (this.view = view);
    this.bottom = view.me ?? table.curtain ?? this.bottom;
    const open = result ? Boolean(result.points) : view.open;
    const asks = Boolean(view.choices?.length);
    setClasses(this.element, { open, ringed: !open && !result, "my-move": asks });
    showQuestion(view.version);
    this.advise(null);

    // The seat at the bottom joins the others when the round is over. At a shared screen it always
    // does, since it changes with every turn.
    const own = result || table.here.length > 1 ? null : tiles[this.bottom];
    const first = own ? this.bottom : (table.here[0] ?? 0);
    const inOrder = tiles.map((_, n) => tiles[(first + n) % tiles.length]);
    seatIn(this.seats, own ? inOrder.slice(1) : inOrder);
    seatIn(this.own, own ? [own] : []);
    for (const box of [this.middle, this.holding]) box.hidden = Boolean(result);
    [this.own.hidden, this.result.hidden] = [!own, !result];
    tiles.forEach((tile, seat) => {
      const held = tile === own ? null : open ? "faces" : result ? null : "backs";
      showTile(tile, table.seats[seat], view, game.seat?.(view, seat) ?? {}, held);
    });

    const cards = result ? [] : hands[this.bottom];
    this.hand.show(
      view,
      cards,
      game.hand(view, this.bottom),
      view.me === null ? null : this.onclick,
    );
    update(this.middle, result ? [] : game.middle(view, this));
    const featured = result ? game.result(view) : {};
    this.result.dataset.ending = result ? endingOf(result, featured.seat) : "";
    update(this.picture, result && resultPicture(result, table.seats, featured));
    update(this.words, result && resultWords(result, view, table));
    this.element.style.setProperty("--seats", String(Math.sqrt(this.seats.children.length)));
    this.say(view.prompt, asks ? "aloud" : "");
    if (result) this.aloud.textContent = result.detail;
    fit(this.element);
  }

  /**
   * Set the line above the hand. A screen reader says it if it has any `tone`.
   * @param {string} text @param {"" | "aloud" | "refusal" | "coach"} [tone]
   */
  say(text, tone = "") {
    clearTimeout(this.#refusing);
    const aloud = tone ? text : "";
    if (this.prompt.textContent !== text) this.prompt.textContent = text;
    if (this.aloud.textContent !== aloud) this.aloud.textContent = aloud;
    this.prompt.dataset.tone = tone;
  }

  /** @param {string} why @param {Element} [element] */
  refuse(why, element) {
    this.say(why, "refusal");
    this.#refusing = setTimeout(() => this.say(this.view.prompt), REFUSAL_MS);
    element?.classList.add("shaking");
    setTimeout(() => element?.classList.remove("shaking"), 400);
  }

  /**
   * Badge each move with its cost, star the best, and mark the one `played`.
   * @param {Advice | null} advice
   */
  advise(advice) {
    const whole = this.element.parentElement ?? this.element;
    for (const badge of whole.querySelectorAll(".share")) badge.remove();
    this.chips.replaceChildren();
    if (!advice) return;
    this.say(advice.text, "coach");
    const owner = this.#area(this.view.turn ?? this.bottom);
    for (const [rank, { move, label, card, cost }] of advice.moves.entries()) {
      // A move that has no card or button on show, as Pass has none in a review, gets a chip.
      const target = card
        ? owner.querySelector(`[data-card="${card}"]`)
        : (whole.querySelector(`[data-move="${move}"]`) ??
          this.chips.appendChild(el("span", { "data-move": move }, label)));
      const kind = rank === 0 ? ".best" : move === advice.played && cost ? ".played" : "";
      target?.append(el(`span.share${kind}`, {}, rank === 0 ? "" : cost ? `−${cost}` : "≈"));
    }
    fit(this.element); // The advice has taken room from the cards.
  }

  /** @param {number} seat @param {string} words @param {string} kind */
  bubble(seat, words, kind) {
    if (!this.view.result) speak(this.tiles[seat], words, kind);
  }

  /** @param {number} seat @param {Mood} mood */
  react(seat, mood) {
    if (!this.view.result) react(this.tiles[seat], this.table.seats[seat], mood);
  }

  /**
   * Make the log the view's, less its last lines that are yet `untold`. A line keeps its element, so
   * that a screen reader does not read it again.
   * @param {View} view
   */
  showLog({ log = [], logged = 0 }, untold = 0) {
    const lines = log.slice(0, Math.max(0, log.length - untold));
    const keys = lines.map((line, n) => `${logged - log.length + n} ${line}`);
    const keyOf = (element) => element?.getAttribute("data-key");
    for (const old of [...this.log.children]) if (!keys.includes(keyOf(old))) old.remove();
    keys.forEach((key, n) => {
      const there = this.log.children[n] ?? null;
      if (keyOf(there) !== key)
        this.log.insertBefore(el("li", { "data-key": key }, lines[n]), there);
    });
    this.#scrollLog();
  }

  #scrollLog() {
    this.log.scrollTop = this.log.scrollHeight;
  }

  #area(place) {
    if (typeof place === "string") return this.middle.querySelector(`.${place}`) ?? this.middle;
    return place === this.bottom ? this.hand.element : this.tiles[place];
  }

  /**
   * The cards on show in a place. A small seat leaves out its face-down ones.
   * @param {Place} place
   */
  cardsIn(place) {
    /** @type {NodeListOf<HTMLElement>} */
    const cards = this.#area(place).querySelectorAll(".card");
    return [...cards].filter((card) => card.offsetParent);
  }

  /**
   * The element of a card in a place or, failing that, the nearest element to animate from or to.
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
}

/** @param {Element} box @param {Element[]} tiles */
function seatIn(box, tiles) {
  const same =
    tiles.length === box.children.length && tiles.every((tile, n) => tile === box.children[n]);
  if (!same) box.replaceChildren(...tiles);
}
