// A game in progress. The server decides everything and sets the pace; this page animates it.

import { get, post } from "../server/api.js";
import { topBar } from "./bar.js";
import { Buttons } from "./buttons.js";
import { el, iconButton, once, sleep } from "../dom.js";
import { Felt } from "../felt/felt.js";
import { focusMove } from "../focus.js";
import { Following } from "../server/following.js";
import { perform } from "../felt/motion.js";
import { beat, paceControl, setPace } from "../felt/pace.js";
import { Seating } from "./seating.js";

/** @import { Table } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

const THINKING_SECONDS = 3;
const LOOK_SECONDS = 1.5; // Time to see a card just taken, before the curtain falls.

export class Playing {
  /** @type {Table[]} */
  #inbox = [];
  #acting = false;
  #shown = "";
  #thinking = 0;
  #listening = new AbortController();

  /** @param {Table} table @param {Go} go */
  constructor(table, go) {
    this.table = table;
    this.go = go;
    this.line = new Following(table, (next) => this.#receive(next));
    this.seating = new Seating(table);
    this.felt = new Felt(
      table,
      (move, element) => this.#move(move, element),
      (card, element) => this.#touch(card, element),
    );
    this.buttons = new Buttons(this.felt, go, {
      move: (move) => this.#move(move),
      hint: () => this.#hint(),
      pause: (paused) => this.line.follow(paused),
      seats: () => this.seating.open(),
    });
    this.subtitle = el("small");
    setPace(table.pace);
    const controls = [
      iconButton("Leave", "home", once(go.start)),
      table.host && paceControl((pace) => post(`games/${table.id}/pace`, { pace })),
      table.host && iconButton("Seats", "people", () => this.seating.open()),
    ];
    const onReading = (reading) => this.line.follow(reading || this.buttons.paused);
    const bar = topBar(table, this.subtitle, controls, onReading);
    this.element = el("div.table", { "data-id": table.id }, bar, this.felt.parts);
  }

  open() {
    const { signal } = this.#listening;
    addEventListener("keydown", (event) => this.#key(event), { signal });
    document.addEventListener("visibilitychange", () => this.resume(), { signal });
    this.buttons.show({ ...this.table.view, choices: [] });
    this.#receive(this.table);
    this.line.follow();
    this.seating.inviteIfNeeded();
  }

  resume() {
    this.line.rejoin();
  }

  close() {
    this.#listening.abort();
    this.line.close();
    this.#inbox = [];
    clearTimeout(this.#thinking);
  }

  #key(event) {
    if (event.repeat && event.key === "Enter") event.preventDefault();
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    const move = this.felt.game.keys[event.key.toLowerCase()];
    const pressed = this.element.querySelector(`button[data-move="${move}"]`);
    if (!plain || event.target.closest("dialog") || !(pressed instanceof HTMLElement)) return;
    event.preventDefault();
    pressed.click();
  }

  // What the person does

  #touch(card, element) {
    const { view } = this.line.latest;
    const choice = view.choices.find((each) => each.card === card);
    const refusal = !choice && this.felt.game.refusal?.(view);
    if (refusal) this.felt.refuse(refusal, element);
    else this.#move(choice?.move ?? card, element);
  }

  async #move(move, element) {
    const sent = this.line.send(move);
    this.#showWaiting();
    const { refused, stale, events } = await sent.finally(() => this.#showWaiting());
    if (refused && !stale) this.felt.refuse(refused, element);
    for (const { kind, seat, says } of events)
      if (kind === "ready" && says && seat !== null) this.felt.bubble(seat, says, kind);
  }

  async #hint() {
    const hint = await get(`games/${this.table.id}/hint`);
    if (hint.version === this.felt.view.version && !this.#acting) this.felt.advise(hint);
  }

  // What the server sends

  /** @param {Table} table */
  async #receive(table) {
    this.seating.show(table);
    this.#inbox.push(table);
    if (this.#acting) return;
    this.#acting = true;
    this.#showWaiting();
    try {
      for (let next; (next = this.#inbox.shift());) await this.#show(next);
    } finally {
      this.#acting = false;
      this.#showWaiting();
    }
  }

  /** @param {Table} table */
  async #show(table) {
    const { felt, table: before } = this;
    const { view } = table;
    if (table.rematch && !table.host) return this.go.game(table.rematch);
    if (before.view.me !== null && view.me === null) {
      const tookCards = before.events.some(
        (event) => event.cards && event.target === before.view.me,
      );
      await sleep(Math.max(beat() / 2, tookCards ? LOOK_SECONDS : 0));
    }
    this.table = felt.table = table;
    if (table.pace !== before.pace) setPace(table.pace);
    this.subtitle.textContent = view.target ? `Round ${view.round}, first to ${view.target}` : "";
    this.buttons.showNotice();
    // Redraw only if the felt has changed, so that a hint stays up.
    const shown = JSON.stringify([view, table.curtain, table.seats]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      clearTimeout(this.#thinking);
      await perform(felt, table.events, view, () => this.#inbox.length > 1);
      felt.endLogWith(view.log);
      if (view.result ? !before.view.result : table.curtain !== before.curtain)
        this.buttons.holdBack();
      const thinking = () =>
        this.buttons.paused || this.table.fault || felt.say(`${view.prompt}: thinking…`);
      if (view.waiting === "agent")
        this.#thinking = setTimeout(thinking, (beat() + THINKING_SECONDS) * 1000);
      this.buttons.show(view);
      focusMove();
    }
  }

  #showWaiting() {
    const { curtain, view } = this.table;
    const busy = this.#acting || this.line.isBehind;
    this.element.dataset.waiting = busy ? "busy" : curtain === null ? view.waiting : "curtain";
  }
}
