// The host's dialog: the invitation, and who plays each seat.

import { get, post } from "../server/api.js";
import { portrait } from "../art/animals.js";
import { ask, button, el, update } from "../dom.js";
import { agentMenu } from "./lineup.js";
import { absence } from "../felt/tile.js";

/** @import { ListedAgent, Network, Seat, Table } from "../server/replies.js" */

/** @param {Table} table */
const hasFreeSeat = (table) => table.seats.some((seat) => seat.device === "free" && !seat.stand_in);

export class Seating {
  #content = el("div.seating");
  /** @type {(Network & {agents: ListedAgent[]}) | null} */
  #setup = null;
  #link = 0;
  #uninvited = false; // The dialog opened by itself, and so closes by itself.

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
  }

  get isNeeded() {
    return this.table.host && !this.table.finished && hasFreeSeat(this.table);
  }

  /** @param {AbortSignal} left The screen has been left. */
  async open(left, uninvited = false) {
    const agents = await get(`games/${this.table.id}/agents`);
    this.#setup = { ...(await get("network")), agents }; // It may be on another network by now.
    if (this.#content.isConnected || left.aborted) return;
    this.#uninvited = uninvited;
    const closed = ask("Who is playing", this.#content, ["OK"]);
    this.show(this.table);
    await closed;
  }

  /** @param {Table} table */
  show(table) {
    const setup = this.#setup;
    this.table = table;
    if (!setup || !this.#content.isConnected) return;
    if (this.#uninvited && !hasFreeSeat(table)) return this.#content.closest("dialog")?.close();
    const rows = table.seats.map((seat, number) => this.#row(seat, number, setup));
    const invitation = table.seats.some((seat) => seat.device) && this.#invitation(setup);
    update(this.#content, el("div.invitation", {}, invitation), el("ol", {}, rows));
  }

  /** @param {Network} network */
  #invitation({ lan, links }) {
    if (!lan) return el("p", {}, "For other devices to join, start the table with --lan.");
    if (links.length === 0) return el("p", {}, "This machine is on no network.");
    const another = () => ((this.#link = (this.#link + 1) % links.length), this.show(this.table));
    const link = links[(this.#link %= links.length)];
    return [
      el("img", { src: `/api/invitation/${this.#link}`, alt: "The link as a QR code" }),
      el("p", {}, "Scan the code, or open ", el("a", { href: link, target: "_blank" }, link)),
      links.length > 1 && button("Try another address", another, { repeats: true }),
    ];
  }

  /** @param {Seat} seat @param {number} number @param {Network & {agents: ListedAgent[]}} setup */
  #row(seat, number, { agents, lan }) {
    const path = `games/${this.table.id}/seats/${number}`;
    const own = seat.agent === null && el("option", { value: "" }, seat.name);
    const handOver = ({ target }) => post(`${path}/agent`, { agent: target.value || null });
    const where = seat.device ? absence(seat) || "joined" : "at this screen";
    const mover = (label, route) =>
      button(label, () => post(`${path}/${route}`), { "data-key": `${route} ${number}` });
    const moves = seat.agent === null && [
      lan && seat.device !== "free" && mover(seat.device ? "Free the seat" : "To a device", "free"),
      seat.device ? mover("To this screen", "here") : null,
    ];
    return el(
      "li",
      {},
      el("span.portrait", {}, portrait(seat, number)),
      el("span.who", {}, el("b", {}, seat.name), seat.agent === null && el("small", {}, where)),
      moves,
      agentMenu(`Who plays for ${seat.name}`, agents, seat.next_agent, [own], handOver),
    );
  }
}
