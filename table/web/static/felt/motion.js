// Animates events on the felt: cards fly, speech bubbles appear, and the log grows.

import { cardArt } from "../art/cards.js";
import { el, sleep } from "../dom.js";
import { beat, flight } from "./pace.js";

/** @import { Felt } from "./felt.js" */
/** @import { Card, Moving, TableEvent, View } from "../server/replies.js" */

const CONFETTI = 40;

/**
 * Animate from the view on show to `next`, skipping the waits while `hurry()` is true.
 * @param {Felt} felt @param {TableEvent[]} events @param {View} next
 */
export async function perform(felt, events, next, hurry = () => false) {
  if (!flight() || hurry()) {
    felt.show(next);
    events.forEach((event) => announce(felt, event));
    return;
  }
  const quiet = { choices: [], prompt: "" };
  for (const event of events) {
    const time = sleep(beat() * (event.beats ?? 0)); // The server waits as long.
    if (!felt.element.isConnected) return;
    announce(felt, event);
    if (event.kind === "deal")
      await deal(felt, {
        ...next,
        ...quiet,
        turn: null,
        result: null,
        dealing: true,
        ...event.after,
      });
    else if (event.cards) await moveCards(felt, event, { ...felt.view, ...quiet, ...event.after });
    if (!hurry()) await time;
  }
  felt.show(next);
  const won = next.result?.winners.some((seat) =>
    next.me === null ? felt.table.here.includes(seat) : seat === next.me,
  );
  if (won && events.some((event) => event.kind === "end")) celebrate();
}

/** @param {Felt} felt @param {TableEvent} event */
function announce(felt, event) {
  if (event.text) felt.write(event.text);
  if (event.says && event.seat !== null) felt.bubble(event.seat, event.says, event.kind);
}

/** @param {Felt} felt @param {View} view */
async function deal(felt, view) {
  felt.show(view);
  const from = felt.find(felt.game.dealtFrom).getBoundingClientRect();
  const flights = view.hands.flatMap((_, seat) => {
    const cards = felt.cardsIn(seat);
    if (cards.length === 0) return fly(null, from, felt.find(seat), 0, false);
    return cards.map((to, n) => fly(null, from, to, (2 * flight() * n) / cards.length, true));
  });
  await Promise.all(flights);
}

/** @param {Felt} felt @param {Moving} event @param {View} view */
async function moveCards(felt, { cards, source, target, position }, view) {
  const starts = cards.map((card) => felt.find(source, card, position).getBoundingClientRect());
  felt.show(view);
  const gap = flight() * Math.min(0.3, 1 / cards.length);
  // Identical cards each land on an element of their own.
  const landings = cards.map((card, n) => {
    const twins = felt.cardsIn(target).filter((each) => each.dataset.card === card);
    const later = cards.slice(n + 1).filter((each) => each === card);
    return twins.at(-1 - later.length) ?? felt.find(target, card);
  });
  await Promise.all(
    cards.map((card, n) =>
      fly(card, starts[n], landings[n], n * gap, card === landings[n].dataset.card),
    ),
  );
}

/**
 * Fly a copy of a card from a rectangle to an element, which may hide until the copy lands.
 * @type {(card: Card, from: DOMRect, to: Element, delay: number, hide: boolean) => Promise<void>}
 */
async function fly(card, from, target, delay, hideTarget) {
  const to = target.getBoundingClientRect();
  const ghost = el("span.card.flying", { "aria-hidden": "true" }, cardArt(card));
  const at = ({ left, top, width, height }) => ({
    translate: `${left + width / 2 - 50}px ${top + height / 2 - 70}px`,
    scale: Math.min(width, height / 1.4, 120) / 100,
  });
  document.body.append(ghost);
  target.classList.toggle("awaited", hideTarget);
  ghost.animate([at(from), at(to)], {
    duration: flight() * 1000,
    delay: delay * 1000,
    easing: "cubic-bezier(.3, .1, .2, 1)",
    fill: "both",
  });
  await sleep(flight() + delay); // An animation's own promise can stall in a hidden tab.
  target.classList.remove("awaited");
  ghost.remove();
}

function celebrate() {
  const scrap = (_, n) =>
    el("i", { "--x": `${Math.random() * 100}vw`, "--hue": n * 47, "--late": `${Math.random()}s` });
  const confetti = el(
    "div.confetti",
    { "aria-hidden": "true" },
    Array.from({ length: CONFETTI }, scrap),
  );
  document.body.append(confetti);
  setTimeout(() => confetti.remove(), 3600);
}
