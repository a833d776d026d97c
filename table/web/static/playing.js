// A game in progress. The server decides everything and keeps the time; this page acts it out.

import { get, post, recordOf } from "./api.js";
import { portrait } from "./art/animals.js";
import { topBar } from "./bar.js";
import { button, el, iconButton, once, sleep, update } from "./dom.js";
import { Felt } from "./felt.js";
import { focusMove } from "./focus.js";
import { Following } from "./following.js";
import { perform } from "./motion.js";
import { beat, paceControl, setPace } from "./pace.js";
import { Seating } from "./seating.js";
import { saveRecord } from "./unfinished.js";

/** @import { Table, View } from "./replies.js" */
/** @import { Go } from "./screens.js" */

const THINKING_SECONDS = 3;
const LOOK_SECONDS = 1.5; // At a card just taken, before the curtain falls.
const LATE_TAP_MS = 800; // A button that turns up under a finger waits so long.

export class Playing {
  /** @type {Table[]} */
  #inbox = [];
  #acting = false;
  #shown = "";
  #armed = true;
  #paused = false;
  #timers = { thinking: 0, arming: 0 };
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
    this.subtitle = el("small");
    setPace(table.pace);
    const controls = [
      iconButton("Leave", "home", once(go.start)),
      table.host && paceControl((pace) => post(`games/${table.id}/pace`, { pace })),
      table.host && iconButton("Seats", "people", () => this.seating.open()),
    ];
    const onReading = (reading) => this.line.follow(reading || this.#paused);
    const bar = topBar(table, this.subtitle, controls, onReading);
    this.element = el("div.table", { "data-id": table.id }, bar, this.felt.parts);
  }

  open() {
    const { signal } = this.#listening;
    addEventListener("keydown", (event) => this.#key(event), { signal });
    document.addEventListener("visibilitychange", () => this.resume(), { signal });
    this.#showButtons({ ...this.table.view, choices: [] });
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
    Object.values(this.#timers).forEach(clearTimeout);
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
    this.#showNotice();
    // A hint stays up when all that has changed is off the felt.
    const shown = JSON.stringify([view, table.curtain, table.seats]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      clearTimeout(this.#timers.thinking);
      await perform(felt, table.events, view, () => this.#inbox.length > 1);
      felt.endLogWith(view.log);
      if (view.result ? !before.view.result : table.curtain !== before.curtain) this.#disarm();
      const thinking = () =>
        this.#paused || this.table.fault || felt.say(`${view.prompt}: thinking…`);
      if (view.waiting === "agent")
        this.#timers.thinking = setTimeout(thinking, (beat() + THINKING_SECONDS) * 1000);
      this.#showButtons();
      focusMove();
    }
  }

  #disarm() {
    this.#armed = false;
    clearTimeout(this.#timers.arming);
    this.#timers.arming = setTimeout(
      () => ((this.#armed = true), this.#showButtons()),
      LATE_TAP_MS,
    );
  }

  #showWaiting() {
    const { curtain, view } = this.table;
    const busy = this.#acting || this.line.isBehind;
    this.element.dataset.waiting = busy ? "busy" : curtain === null ? view.waiting : "curtain";
  }

  #showNotice() {
    const { fault, unsaved, host } = this.table;
    update(
      this.felt.notice,
      fault && el("p", {}, `The game has stopped. ${fault}`),
      Boolean(fault) && host && button("Try again", () => this.#move("go on")),
      Boolean(fault) && host && button("Change agent", () => this.seating.open()),
      unsaved && el("p", {}, `${unsaved} You can play on.`),
    );
  }

  // The buttons

  /** @param {View} view */
  #showButtons(view = this.table.view) {
    const { seats, here, curtain } = this.table;
    const watched = seats.every((seat) => seat.agent !== null);
    update(this.felt.actions, here.length ? this.#moves(view) : watched && this.#pausing(view));
    update(this.felt.afterwards, view.result && this.#afterRound(view));
    update(this.felt.curtain, curtain !== null && this.#curtainButton(curtain));
  }

  /** They stay when the round ends, so that a late tap lands on nothing else. @param {View} view */
  #moves(view) {
    const buttons = this.felt.game
      .actions(view)
      .filter((action) => action !== false)
      .map(({ label, move, disabled, ...look }) => {
        const all = { "data-move": move, disabled: disabled || Boolean(view.result), ...look };
        return button(
          label,
          once(() => this.#move(move)),
          all,
        );
      });
    const hint = { picture: "hint", "data-move": "hint", disabled: !view.choices?.length };
    return [...buttons, button("Hint", () => this.#hint(), hint)];
  }

  /** @param {View} view */
  #pausing({ result }) {
    const toggle = () => {
      this.line.follow((this.#paused = !this.#paused));
      this.#showButtons();
    };
    const [label, picture] = this.#paused ? ["Go on", "play"] : ["Pause", "pause"];
    const step = { picture: "forward", disabled: !this.#paused || Boolean(result) };
    return [
      button(label, toggle, { picture, "data-key": "pause" }),
      button("One move", () => this.#move("go on"), step),
    ];
  }

  /** @param {View} view */
  #afterRound({ waiting }) {
    const { id, host, title } = this.table;
    const press = (label, picture, onclick, kind) =>
      button(label, once(onclick), { picture, kind, disabled: !this.#armed });
    const review = press("Review", "eye", () =>
      this.go.review(this.table, this.table.view.round, 0),
    );
    if (waiting === "next_round")
      return [press("Next round", "play", () => this.#move("next round"), "gold"), review];
    const again = async () => (
      this.#disarm(),
      this.#showButtons(),
      this.go.table(await post(`games/${id}/again`))
    );
    const save = async () => saveRecord(title, await recordOf(id));
    return [
      host && press("Play again", "again", again, "gold"),
      review,
      host && press("Save", "save", save),
    ];
  }

  /** @param {number} seat */
  #curtainButton(seat) {
    const person = this.table.seats[seat];
    const look = { kind: "gold", disabled: !this.#armed };
    const begin = button(
      `I am ${person.name}: show my cards`,
      once(() => this.#move("begin turn")),
      look,
    );
    begin.prepend(el("span.portrait", {}, portrait(person, seat)));
    return begin;
  }
}
