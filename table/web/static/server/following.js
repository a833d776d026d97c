// The connection to a party, from game to game: it receives each `Table`, and sends moves in order.

import { Offline, get, listen, post, whereNow } from "./api.js";
import { sleep } from "../dom.js";

/** @import { Table } from "./replies.js" */

const RETRY_SECONDS = 1;

export class Following {
  #stop = () => {};
  #attempt = 0;
  #paused = false;
  #sending = Promise.resolve();
  #unanswered = 0;
  #confirmed = 0; // The version after this screen's last move.

  /** @param {Table} table @param {(table: Table) => void} onTable */
  constructor(table, onTable) {
    this.latest = table;
    this.onTable = onTable;
  }

  /** Whether the stream has yet to show the result of a move from this screen. */
  get isBehind() {
    return this.#unanswered > 0 || this.latest.view.version < this.#confirmed;
  }

  /** Open the stream. Agents move only while some visible screen follows and is not `paused`. */
  follow(paused = this.#paused, since = `since=${this.latest.view.version}`) {
    this.close();
    this.#paused = paused;
    if (document.hidden) return;
    /** @param {Table} table */
    const onTable = (table) =>
      table.rematch ? this.#moveOn(table) : this.onTable((this.latest = table));
    const query = paused ? `${since}&paused` : since;
    this.#stop = listen(this.latest.id, query, onTable, () => this.#retry());
  }

  /** Reconnect after a break, at the game's current state, without the events that were missed. */
  rejoin() {
    [this.#sending, this.#unanswered, this.#confirmed] = [Promise.resolve(), 0, 0];
    this.follow(this.#paused, "");
  }

  close() {
    this.#attempt += 1;
    this.#stop();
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
   * Send a move, for the version of the game now on show, or after this screen's earlier moves.
   * @param {string} move @param {number | "ask"} [seat] Who made a catch.
   */
  send(move, seat) {
    const { id, view } = this.latest;
    this.#unanswered += 1;
    const reply = this.#sending.then(async () => {
      const version = Math.max(view.version, this.#confirmed);
      const table = await post(`games/${id}/moves`, { move, version, seat });
      if (!table.refused) this.#confirmed = table.view.version;
      return table;
    });
    const answered = () => void (this.#unanswered = Math.max(0, this.#unanswered - 1));
    this.#sending = reply.then(answered, answered);
    return this.#sending.then(() => reply);
  }
}
