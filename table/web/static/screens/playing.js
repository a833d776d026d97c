// A game in progress. The server decides everything and sets the pace; this page animates it.

import { get, post } from "../server/api.js";
import { topBar } from "./bar.js";
import { Buttons } from "./buttons.js";
import { el, iconButton, sleep, tell } from "../dom.js";
import { dragCards } from "../felt/drag.js";
import { Felt } from "../felt/felt.js";
import { focusMove } from "../focus.js";
import { Following } from "../server/following.js";
import { notMeButton } from "./join.js";
import { perform } from "../felt/motion.js";
import { beat, paceControl, setPace } from "../felt/pace.js";
import { question } from "../presses.js";
import { saveAs } from "./saving.js";
import { Seating } from "./seating.js";
import { soundButton } from "../sound.js";
import { YourTurn } from "./your-turn.js";

/** @import { Table } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

const THINKING_SECONDS = 3;
const LOOK_SECONDS = 1.5; // Time to see a card just taken, before the curtain falls.

export class Playing {
  /** @type {Table[]} */
  #inbox = [];
  #acting = false;
  #shown = "";
  #shownAt = 0;
  #mustHide = false;
  #thinking = 0;
  #yourTurn = new YourTurn();
  #dialogs = new MutationObserver(() => this.#pause());
  #listening = new AbortController();

  /** @param {Table} table @param {Go} go */
  constructor(table, go) {
    this.table = table;
    this.go = go;
    this.line = new Following(
      table,
      (next) => this.#receive(next),
      (now) => this.#yourTurn.show(now),
    );
    this.seating = new Seating(table);
    this.felt = new Felt(
      table,
      (move, element) => this.#move(move, element),
      (card, element) => this.#touch(card, element),
    );
    this.buttons = new Buttons(this.felt, go, {
      move: (move, seat) => this.#move(move, undefined, seat),
      hint: () => this.#hint(),
      hide: () => this.#hideCards(),
      pause: () => this.#pause(),
      seats: () => this.#openSeats(),
      again: () => this.#playAgain(),
    });
    this.subtitle = el("small");
    setPace(table.pace);
    const controls = [
      iconButton("Leave", "home", go.start),
      table.host && paceControl((pace) => post(`games/${table.id}/pace`, { pace })),
      table.host && iconButton("Seats", "people", () => this.#openSeats()),
      !table.host &&
        table.here.length > 0 &&
        notMeButton(table, go, { picture: "people", kind: "round" }, () => this.line.close()),
    ];
    const save = table.host && iconButton("Save", "save", () => this.#save());
    const tools = el("div.tools", {}, this.buttons.tool, save, soundButton());
    const bar = topBar(table, this.subtitle, controls);
    this.element = el("div.table", { "data-id": table.id }, bar, this.felt.parts, tools);
    dragCards(this.felt);
  }

  open() {
    const { signal } = this.#listening;
    addEventListener("keydown", (event) => this.#key(event), { signal });
    const onVisibility = () => (this.#isShared ? this.#hideCards() : this.resume());
    document.addEventListener("visibilitychange", onVisibility, { signal });
    this.#dialogs.observe(document.body, { childList: true });
    this.#pause();
    this.buttons.show({ ...this.table.view, choices: [], dealing: true });
    if (this.seating.isNeeded) this.#openSeats(true);
    else if (this.#isShared && this.table.view.me !== null) this.#hideCards();
    if (this.#mustHide) return;
    this.#receive(this.table);
    this.line.follow();
  }

  resume() {
    if (this.#mustHide) this.#hideCards();
    else this.line.rejoin();
  }

  close() {
    this.#listening.abort();
    this.#dialogs.disconnect();
    this.line.close();
    if (this.#isShared && this.line.latest.view.me !== null) this.#hideCards();
    this.#inbox = [];
    clearTimeout(this.#thinking);
  }

  get #isShared() {
    return this.line.latest.here.length > 1;
  }

  /** No agent moves behind a dialog. Seats and Pause stop the game on the guests' screens too. */
  #pause() {
    const holds = this.buttons.paused || document.querySelector("dialog .seating");
    this.line.pause(holds ? "holds" : document.querySelector("dialog") ? "paused" : "");
  }

  /** Lower the curtain. The hand goes out of sight at once, however slow the server is. */
  async #hideCards() {
    this.#mustHide = true;
    if ((this.table.view.me ?? this.line.latest.view.me) !== null)
      this.element.classList.add("covered");
    this.#showWaiting();
    this.line.close();
    await this.line.send("hide cards");
    this.#mustHide = false;
    if (!this.#listening.signal.aborted) this.line.rejoin();
  }

  /** The dialog draws other people to this screen, if there are any. */
  #openSeats(uninvited = false) {
    const people = this.line.latest.seats.filter((seat) => seat.agent === null);
    if (people.length > 1) this.#hideCards();
    this.seating.open(this.#listening.signal, uninvited);
  }

  #key(event) {
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    const move = this.felt.game.keys[event.key.toLowerCase()];
    const pressed = this.element.querySelector(`button[data-move="${move}"]`);
    if (!plain || event.target.closest("dialog") || !(pressed instanceof HTMLElement)) return;
    event.preventDefault();
    pressed.click();
  }

  // What the person does

  #touch(card, element) {
    const { view } = this.felt;
    const choice = view.choices?.find((each) => each.card === card);
    const refusal = !choice && this.felt.game.refusal?.(view);
    if (refusal) this.felt.refuse(refusal, element);
    else this.#move(choice?.move ?? card, element);
  }

  /** @param {string} move @param {Element} [element] @param {number} [seat] */
  async #move(move, element, seat) {
    if (question() === undefined) return; // The cards were still being dealt.
    const runsOn = this.felt.game.runsOn || move === "go on";
    const sent = this.line.send(move, { question: question(), runsOn, seat });
    this.#showWaiting();
    const { refused, stale, events } = await sent.finally(() => this.#showWaiting());
    if (refused && !stale) this.felt.refuse(refused, element);
    for (const { kind, seat, says } of events)
      if (kind === "ready" && says && seat !== null) this.felt.bubble(seat, says, kind);
  }

  #save() {
    const why = "A saved game shows everyone's cards, so this one can be saved when it is over.";
    if (this.line.latest.can_save) saveAs(this.table);
    else tell("Not yet", `${why} Until then the table keeps it, even if you leave.`);
  }

  /** The stream is closed first, or it would lead to the new game as well as the reply. */
  async #playAgain() {
    this.line.close();
    try {
      this.go.table(await post(`games/${this.table.id}/again`), true);
    } catch (error) {
      this.line.rejoin();
      throw error;
    }
  }

  async #hint() {
    const hint = await get(`games/${this.table.id}/hint`);
    if (hint.version === this.felt.view.version && !this.#acting) this.felt.advise(hint);
  }

  // What the server sends

  /** @param {Table} table */
  async #receive(table) {
    if (table.id !== this.table.id) return this.go.table(table, true);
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
    const isCovered = () => this.element.classList.contains("covered");
    if (before.view.me !== null && view.me === null && !isCovered()) {
      const tookCards = before.events.some(
        (event) => event.cards && event.target === before.view.me,
      );
      const seenFor = (performance.now() - this.#shownAt) / 1000;
      await sleep(Math.max(beat() / 2, tookCards ? LOOK_SECONDS : 0) - seenFor);
    }
    this.table = felt.table = table;
    if (table.pace !== before.pace) setPace(table.pace);
    this.subtitle.textContent = view.target ? `Round ${view.round}, ${view.goal}` : "";
    this.buttons.showNotice();
    // Redraw only if the felt has changed, so that a hint stays up.
    const isHeld = table.held && view.waiting === "agent";
    const shown = JSON.stringify([
      view,
      table.curtain,
      table.seats,
      table.catchers,
      table.wins,
      isHeld,
    ]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      clearTimeout(this.#thinking);
      const hurry = () => this.#inbox.length > 1 || view.me !== before.view.me || isCovered();
      await perform(felt, table.events, view, hurry);
      if (!felt.element.isConnected) return;
      if (table.catchers.length > 0) felt.say("Who made the catch?", "aloud");
      if (isHeld) felt.say(`${view.prompt}. ${table.host ? "Paused" : "The host has paused"}.`);
      this.#yourTurn.show(table);
      if (table.events.length > 0) this.#shownAt = performance.now();
      if (view.result ? !before.view.result : table.curtain !== before.curtain)
        this.buttons.holdBack();
      const thinking = () => this.table.fault || felt.say(`${view.prompt}: thinking…`);
      if (view.waiting === "agent" && !isHeld)
        this.#thinking = setTimeout(thinking, (beat() + THINKING_SECONDS) * 1000);
      this.buttons.show(view);
      if (table === before || view.version !== before.view.version || view.me !== before.view.me)
        focusMove();
    }
    if (view.me === null && !this.#mustHide) this.element.classList.remove("covered");
  }

  #showWaiting() {
    const { curtain, catchers, view } = this.table;
    const busy = this.#acting || this.line.isBehind || this.element.matches(".covered");
    const isAsking = curtain !== null || catchers.length > 0;
    this.element.dataset.waiting = busy ? "busy" : isAsking ? "curtain" : view.waiting;
  }
}
