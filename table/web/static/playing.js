// A game in progress. The server decides everything; this page sets the pace.

import { get, leave, post, recordOf } from "./api.js";
import { topBar } from "./bar.js";
import { ask, button, download, el, once, update } from "./dom.js";
import { Felt } from "./felt.js";
import { perform } from "./motion.js";
import { beat, moment } from "./pace.js";

/** @import { Table, View } from "./replies.js" */
/** @import { Go } from "./screens.js" */

// Seconds to wait before going on, by what the table is waiting for.
const DELAYS = { agent: () => beat() * 0.75, pass: () => beat() * 1.2, moment };
const THINKING_MS = 2000;

export class Playing {
  #queue = Promise.resolve();
  #pending = 0;
  #timer = 0;
  #paused = false;
  #closed = false;
  #byKeyboard = false;
  #listening = new AbortController();

  /** @param {Table} table @param {Go} go */
  constructor(table, go) {
    this.table = table;
    this.go = go;
    this.felt = new Felt(table, (move, element) => this.#move(move, element));
    this.subtitle = el("small");
    const wayOut = button(
      "Leave",
      once(() => this.#leave()),
      { picture: "home", kind: "quiet", "aria-label": "Leave" },
    );
    this.element = el(
      "div.table",
      { "data-id": table.id },
      topBar(table, wayOut, this.subtitle),
      this.felt.element,
    );
  }

  open() {
    const { signal } = this.#listening;
    addEventListener("keydown", (event) => this.#key(event), { signal });
    addEventListener("pointerdown", () => (this.#byKeyboard = false), { signal });
    if (this.table.events.length === 0) this.felt.write(this.table.view.log);
    this.#showActions({ ...this.table.view, choices: [] });
    this.#inTurn(() => this.#show(this.table));
  }

  close() {
    this.#closed = true;
    this.#listening.abort();
    clearTimeout(this.#timer);
  }

  #key(event) {
    this.#byKeyboard = true;
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (!plain || event.target.closest("select, dialog")) return;
    if (event.key.startsWith("Arrow") && event.target === document.body) this.felt.focusMove();
    const move = this.felt.game.keys[event.key.toLowerCase()];
    const pressed = this.element.querySelector(`button[data-move="${move}"]`);
    if (pressed instanceof HTMLElement) pressed.click();
  }

  /** One exchange with the server at a time, each with its animation. */
  #inTurn(work) {
    this.element.dataset.waiting = "busy";
    this.#pending += 1;
    const done = this.#queue.then(() => this.#closed || work());
    this.#queue = done.catch(() => {});
    return done.finally(() => {
      this.#pending -= 1;
      if (this.#pending === 0) this.element.dataset.waiting = this.table.view.waiting;
    });
  }

  #move(move, element, urgent = false) {
    // While cards are still in the air, any but an urgent click is a slip.
    if (this.#pending === 0 || urgent) this.#inTurn(() => this.#send(move, element));
  }

  async #send(move, element) {
    const { id, view } = this.table;
    const thinking = setTimeout(() => this.felt.say("Thinking…"), THINKING_MS);
    const reply = await post(`games/${id}/moves`, { move, version: view.version }).finally(() =>
      clearTimeout(thinking),
    );
    if (this.#closed) return;
    if (reply.stale) this.felt.write(reply.view.log, true);
    else if (reply.refused) return this.felt.refuse(reply.refused, element);
    await this.#show(reply);
  }

  /** @param {Table} table */
  async #show(table) {
    const { view } = table;
    clearTimeout(this.#timer);
    this.table = table;
    this.subtitle.textContent = view.target ? `Round ${view.round}, first to ${view.target}` : "";
    await perform(this.felt, table.events, view);
    this.#showActions(view);
    if (view.result) scrollTo(0, 0);
    if (this.#byKeyboard) this.felt.focusMove();
    this.#goOnLater();
  }

  #goOnLater(atLeast = 0) {
    const { waiting, version } = this.table.view;
    clearTimeout(this.#timer);
    if (!(waiting in DELAYS) || this.#paused || this.#closed) return;
    const goOn = () => {
      // Nobody is looking, so the game and any moment to call must wait.
      if (document.hidden || document.querySelector("dialog")) return this.#goOnLater(0.5);
      this.#inTurn(() => version === this.table.view.version && this.#send("go on"));
    };
    this.#timer = setTimeout(goOn, Math.max(atLeast, DELAYS[waiting]()) * 1000);
  }

  /** @param {View} view */
  #showActions(view) {
    const buttons = view.result
      ? this.#afterRound(view)
      : view.me === null
        ? this.#whileWatching()
        : this.#whilePlaying(view);
    update(this.felt.actions, buttons);
  }

  /** @param {View} view */
  #whilePlaying(view) {
    const buttons = this.felt.game
      .actions(view)
      .filter((action) => action !== false)
      .map(({ label, move, urgent, ...look }) =>
        button(
          label,
          once(() => this.#move(move, undefined, urgent)),
          { "data-move": move, ...look },
        ),
      );
    return [
      ...buttons,
      button("Hint", () => this.#hint(), {
        picture: "hint",
        "aria-label": "Hint",
        "data-move": "hint",
        disabled: !view.choices?.length,
      }),
    ];
  }

  #whileWatching() {
    const toggle = () => {
      this.#paused = !this.#paused;
      this.#showActions(this.felt.view);
      if (this.#pending === 0) this.#goOnLater();
    };
    return [
      button(this.#paused ? "Go on" : "Pause", toggle, {
        picture: this.#paused ? "play" : "pause",
        "data-key": "pause",
      }),
      button("One move", () => this.#move("go on"), {
        picture: "forward",
        disabled: !this.#paused,
      }),
    ];
  }

  /** @param {View} view */
  #afterRound(view) {
    const review = button(
      "Review",
      once(() => this.go.review(this.table, this.table.view.round, 0)),
      { picture: "eye" },
    );
    if (view.waiting === "next_round")
      return [
        button(
          "Next round",
          once(() => this.#move("next round")),
          { picture: "play", kind: "gold" },
        ),
        review,
      ];
    const again = () => this.#pending || this.#inTurn(() => this.go.newGame(this.table.setup));
    const save = async () => this.#save(await recordOf(this.table.id));
    return [
      button("Play again", once(again), { picture: "again", kind: "gold" }),
      review,
      button("Save", once(save), { picture: "save" }),
    ];
  }

  async #hint() {
    const hint = await get(`games/${this.table.id}/hint`);
    if (hint.version === this.felt.view.version && this.#pending === 0) this.felt.advise(hint);
  }

  #save(record) {
    download(`${this.table.view.game}-${new Date().toLocaleDateString("sv")}.json`, record);
  }

  async #leave() {
    if (this.table.view.waiting !== "nothing") {
      const warning = el(
        "p",
        {},
        "This ends the game. A saved game can be replayed, but not played on.",
      );
      const answer = await ask("Leave the game?", warning, [
        "Keep playing",
        "Leave",
        "Save and leave",
      ]);
      if (!answer.toLowerCase().includes("leave")) return;
      this.close();
      const record = await leave(this.table.id);
      if (answer === "Save and leave") this.#save(record);
    }
    await this.go.start();
  }
}
