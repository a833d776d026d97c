// One seat on the felt: a face, a name, a score, and the cards that it holds.

import { portrait } from "../art/animals.js";
import { cardArt, icon } from "../art/cards.js";
import { button, counted, el, part, setClasses, update } from "../dom.js";
import { stillCard } from "./middle.js";
import { moodAt } from "./result.js";

/** @import { SeatLook } from "../games/game.js" */
/** @import { Mood, Seat, View } from "../server/replies.js" */

const MOST_BACKS = 7;
const REACTION_MS = 2200;
const reactions = new WeakMap(); // The timer of each tile's passing mood.

/** Why a person is not at their seat, or "" if they are. @param {Seat} seat */
export const absence = (seat) => (seat.device === "free" ? "not joined" : seat.away ? "away" : "");

/** What the agent in a seat was chosen as: its level, or else its name. @param {Seat} seat */
export const agentLabel = (seat) => seat.level ?? seat.stand_in ?? seat.agent;

/** @param {Seat} seat @param {number} number */
export const newTile = (seat, number) =>
  el(
    "div.seat",
    { role: "group", "aria-label": seat.name, "data-seat": number },
    el(
      "div.sitter",
      {},
      el("span.portrait", {}, el("span.face"), el("b.size", { role: "img" })),
      el("span.held.spread"),
      el("span.who", {}, el("b", {}, seat.name), el("span.standing")),
    ),
  );

/**
 * `held` says how to show the seat's cards: face up, face down or, with null, not at all.
 * @param {HTMLElement} tile @param {Seat} seat @param {View} view
 * @param {Partial<SeatLook>} look @param {"faces" | "backs" | null} held
 */
export function showTile(tile, seat, view, { classes, badge, mood }, held) {
  const number = Number(tile.dataset.seat);
  const cards = view.hands[number];
  const size = part(tile, ".size");
  update(size, badge ? icon(badge.picture) : document.createTextNode(String(cards.length)));
  size.setAttribute("aria-label", badge ? badge.label : counted(cards.length, "card"));
  const winner = view.result?.winners.length === 1 && view.result.winners[0] === number;
  const absent = seat.stand_in ? "" : absence(seat);
  setClasses(tile, { ...classes, winner, absent: Boolean(absent), faces: held === "faces" });
  tile.setAttribute("aria-current", String(view.turn === number));
  tile.dataset.mood = view.result ? moodAt(view.result, number) : (mood ?? "calm");
  if (view.result) (calmDown(tile), tile.querySelector(".bubble")?.remove());
  showFace(tile, seat);

  const standing = seat.stand_in ? `${agentLabel(seat)} stand-in` : (agentLabel(seat) ?? absent);
  const points = view.result?.points?.[number] ?? [];
  const sum = String(points.reduce((total, each) => total + each, 0));
  const adding = points.length > 1 && el("span", {}, `${points.join(" + ")} = `);
  update(
    part(tile, ".standing"),
    view.hands.length > 2 && view.next === number && el("b.next", {}, "next"),
    points.length > 0 ? el("span.sum", {}, adding, el("b", {}, sum)) : el("small", {}, standing),
    view.target && !view.result ? el("span.score", {}, `${view.scores?.[number]} pts`) : null,
  );
  const shown = {
    faces: () => cards.map((card) => stillCard(card, true, view.signs[card ?? ""])),
    backs: () => cards.slice(0, MOST_BACKS).map(() => el("span.card", {}, cardArt(null))),
  };
  update(part(tile, ".held"), held && shown[held]());
}

/** @type {(person: Seat, label: string, onclick: Function, look?: object) => HTMLElement} */
export function personButton(person, label, onclick, look) {
  const element = button(label, onclick, look);
  element.prepend(el("span.portrait", {}, portrait(person)));
  return element;
}

function showFace(tile, seat) {
  const { reaction, mood, seat: number } = tile.dataset;
  update(part(tile, ".face"), portrait(seat, Number(number), reaction ?? mood));
}

function calmDown(tile) {
  clearTimeout(reactions.get(tile));
  delete tile.dataset.reaction;
}

/** Change a face for a moment. @param {HTMLElement} tile @param {Seat} seat @param {Mood} mood */
export function react(tile, seat, mood) {
  calmDown(tile);
  tile.dataset.reaction = mood;
  showFace(tile, seat);
  reactions.set(
    tile,
    setTimeout(() => (calmDown(tile), showFace(tile, seat)), REACTION_MS),
  );
}
