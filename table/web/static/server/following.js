// The connection to an evening, from game to game: it receives each `Table`, and sends moves in order.

import { Offline, get, listen, post, whereNow } from "./api.js";
import { sleep } from "../dom.js";

/** @import { Table } from "./replies.js" */

/** @typedef {"" | "paused" | "holds"} Pause None, for this screen alone, or for every screen. */

const RETRY_SECONDS = 1;
const GLANCE_SECONDS = 1.5;

export class Following {
  #stop = () => {};
  #attempt = 0;
  #isOn = false;
  /** @type {Pause} */
  #pause = "";
  #sending = Promise.resolve();
  #unanswered = 0;
  #run = { from: 0, to: 0 }; // The versions before and after this screen's latest moves in a row.

  /**
   * With `onGlance`, a hidden tab is still told now and then how the game stands.
   * @param {Table} table @param {(table: Table) => void} onTable
   * @param {(table: Table) => void} [onGlance]
   */
  constructor(table, onTable, onGlance) {
    this.latest = table;
    this.onTable = onTable;
    this.onGlance = onGlance;
  }

  /** Whether the stream has yet to show the result of a move from this screen. */
  get isBehind() {
    return this.#unanswered > 0 || this.latest.view.version < this.#run.to;
  }

  /** Open the stream. Agents move only while some screen follows with no pause. */
  follow(since = `since=${this.latest.view.version}`) {
    this.close();
    this.#isOn = true;
    if (document.hidden) return void this.#glance();
    /** @param {Table} table */
    const onTable = (table) =>
      table.now_at ? this.#moveOn(table) : this.onTable((this.latest = table));
    this.#stop = listen(this.latest.id, `${since}&${this.#pause}`, onTable, () => this.#retry());
  }

  /** @param {Pause} pause */
  pause(pause) {
    const changes = pause !== this.#pause;
    this.#pause = pause;
    if (changes && this.#isOn) this.follow();
  }

  /** Reconnect after a break, at the game's current state, without the events that were missed. */
  rejoin() {
    [this.#sending, this.#unanswered, this.#run] = [Promise.resolve(), 0, { from: 0, to: 0 }];
    this.follow("");
  }

  close() {
    this.#attempt += 1;
    this.#isOn = false;
    this.#stop();
  }

  /** A hidden tab keeps no stream, as a browser has few. It asks, and lets the agents play on. */
  async #glance() {
    const attempt = this.#attempt;
    for (let table = this.latest; this.onGlance && table.here.length > 0;) {
      await sleep(GLANCE_SECONDS);
      if (attempt !== this.#attempt) return;
      const now = this.#pause ? get(`games/${table.id}`) : post(`games/${table.id}/glance`);
      table = await whereNow(await now);
      if (attempt === this.#attempt) this.onGlance(table);
      const goesOn = ["agent", "pass", "moment"].includes(table.view.waiting);
      if (!goesOn && !table.seats.some((seat) => seat.device)) return;
    }
  }

  /** @param {Table} left */
  async #moveOn(left) {
    this.close();
    const [attempt, table] = [this.#attempt, await whereNow(left)];
    if (attempt !== this.#attempt) return;
    this.onTable((this.latest = table));
    if (attempt === this.#attempt) this.rejoin();
  }

  async #retry() {
    const attempt = this.#attempt;
    await sleep(RETRY_SECONDS);
    try {
      // An EventSource does not say why it was refused, but a plain request does.
      if (attempt === this.#attempt) await get(`games/${this.latest.id}`);
    } catch (error) {
      if (error instanceof Offline || attempt !== this.#attempt) return;
      throw error;
    }
    if (attempt === this.#attempt) this.rejoin();
  }

  /**
   * Send a move, in answer to the version `question`. The server refuses it if the game has moved
   * on since. With `runsOn`, this screen's own moves in a row do not count as that.
   * @param {string} move
   * @param {{question?: number, runsOn?: boolean, seat?: number}} how `seat` made a catch.
   */
  send(move, { question = 0, runsOn = false, seat } = {}) {
    const { id } = this.latest;
    this.#unanswered += 1;
    const reply = this.#sending.then(async () => {
      const { from, to } = this.#run;
      const version = runsOn && from <= question && question <= to ? to : question;
      const table = await post(`games/${id}/moves`, { move, version, seat });
      if (!table.refused)
        this.#run = { from: table.since === to ? from : table.since, to: table.view.version };
      return table;
    });
    const answered = () => void (this.#unanswered = Math.max(0, this.#unanswered - 1));
    this.#sending = reply.then(answered, answered);
    return this.#sending.then(() => reply);
  }
}
