// Calls someone who has looked away: by the tab's title, a sound and a vibration.

import { chime } from "../sound.js";

/** @import { Table } from "../server/replies.js" */

const BUZZ_MS = 80;

/** @param {Table} table @param {string} [news] */
export const showTitle = ({ title }, news) =>
  void (document.title = news ? `● ${news} · ${title}` : `${title} · cardnight`);

export class YourTurn {
  /** @type {number | null} */
  #called = null;

  /** @param {Table} table */
  show(table) {
    const { view, curtain, here, seats } = table;
    const isDue = view.waiting === "person" || (curtain !== null && curtain === view.turn);
    const seat = isDue ? view.turn : null;
    const whose = seat !== null && here.length > 1 ? `${seats[seat].name}'s` : "Your";
    showTitle(table, seat === null ? "" : `${whose} turn`);
    // This seat's last move and the others' replies may come in one message.
    const othersMoved = table.events.some((event) => (event.seat ?? seat) !== seat);
    if (seat !== null && (seat !== this.#called || othersMoved)) {
      chime(seats[seat].face ?? 0);
      if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(BUZZ_MS);
    }
    this.#called = seat;
  }
}
