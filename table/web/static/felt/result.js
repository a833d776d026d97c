// How a round ended: a face and a card for those who cannot read, and the words for those who can.

import { portrait, trophy } from "../art/animals.js";
import { el } from "../dom.js";
import { stillCard } from "./middle.js";

/** @import { Card, Mood, Result, Seat, Table, View, Wins } from "../server/replies.js" */

/** @type {Record<string, Mood>} */
const MOOD_AFTER = { match: "crowned", win: "glad", loss: "sad" };

/** How the round has ended for this seat. @param {Result} result @param {number} [seat] */
export const endingOf = ({ winners, ends_match }, seat = -1) =>
  winners.includes(seat) ? (ends_match ? "match" : "win") : "loss";

/** @type {(result: Result, seat: number) => Mood} */
export const moodAt = (result, seat) =>
  result.winners.length ? MOOD_AFTER[endingOf(result, seat)] : "calm";

/** @type {(result: Result, seats: Seat[], look: {seat?: number, card?: Card}) => HTMLElement[]} */
export function resultPicture(result, seats, { seat, card }) {
  if (!result.winners.length || seat === undefined || !card) return [];
  const face = portrait(seats[seat], seat, moodAt(result, seat));
  return [
    el("span.portrait", { role: "img", "aria-label": seats[seat].name }, face),
    result.ends_match ? el("span.trophy", {}, trophy()) : stillCard(card),
  ];
}

/** @param {Wins} wins */
export function winsLine(wins) {
  const text = wins.map(([name, count]) => `${name}\u00a0${count}`).join(", ");
  return wins.length > 0 && el("p.wins", {}, el("b", {}, "Wins tonight: "), text);
}

/** @param {Result} result @param {View} view @param {Table} table */
export function resultWords(
  { headline, detail },
  { target, scores, low_wins, waiting },
  { seats, wins },
) {
  const totals = (target ? (scores ?? []) : [])
    .map((score, seat) => ({ score, name: seats[seat].name }))
    .sort((one, other) => (other.score - one.score) * (low_wins ? -1 : 1))
    .map(({ score, name }) => el("li", {}, el("span", {}, name), " ", el("b", {}, String(score))));
  return [
    el("h2", {}, headline),
    el("p", {}, detail),
    totals.length > 0 && el("ol.totals", { "aria-label": "Totals" }, totals),
    waiting === "nothing" && winsLine(wins),
  ];
}
