// Animates events on the felt: cards fly and sound, faces react and speak, and the log grows.

import { cardArt } from "../art/cards.js";
import { el, sleep } from "../dom.js";
import { beat, flight } from "./pace.js";
import { endingOf } from "./result.js";
import { playSound, soundOf } from "../sound.js";

/** @import { Felt } from "./felt.js" */
/** @import { Card, Moving, TableEvent, View } from "../server/replies.js" */

const CONFETTI = { win: 40, match: 120 };

/**
 * Animate from the view on show to `next`, skipping the waits while `hurry()` is true.
 * @param {Felt} felt @param {TableEvent[]} events @param {View} next
 */
export async function perform(felt, events, next, hurry = () => false) {
  const ends = next.result && !felt.view.result;
  if (!beat() || hurry()) {
    felt.show(next);
    events.forEach((event) => announce(felt, event));
    playSound(events.map(soundOf).findLast(Boolean));
  } else {
    for (const [n, event] of events.entries()) {
      felt.showLog(next, events.slice(n + 1).filter((each) => each.text).length);
      const time = sleep(beat() * (event.beats ?? 0)); // The server waits as long.
      if (!felt.element.isConnected) return;
      await act(felt, event, next);
      if (!hurry()) await time;
    }
    felt.show(next);
  }
  felt.showLog(next);
  if (ends && felt.element.isConnected) celebrate(felt);
}

/** @param {Felt} felt @param {TableEvent} event @param {View} next */
async function act(felt, event, next) {
  announce(felt, event);
  playSound(soundOf(event));
  // No question is on show until the last event is over. The prompt says what is happening.
  const meanwhile = { choices: [], prompt: event.text || "Dealing…", ...event.after };
  const undealt = { turn: null, next: null, result: null, version: undefined, dealing: true };
  if (event.kind === "deal") await deal(felt, { ...next, ...undealt, ...meanwhile });
  else if (event.cards) await moveCards(felt, event, { ...felt.view, ...meanwhile });
}

/** @param {Felt} felt @param {TableEvent} event */
function announce(felt, { says, seat, kind, moods = {} }) {
  if (says && seat !== null) felt.bubble(seat, says, kind);
  for (const [each, mood] of Object.entries(moods)) felt.react(Number(each), mood);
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
  // Without a flight, only this shows which cards are new.
  for (const card of landings) card.classList.toggle("arrived", card.matches(".hand .card"));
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
  if (!flight()) return;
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

/**
 * Sound how the round has ended for the face in the result, unless that is an opponent's.
 * @param {Felt} felt
 */
function celebrate({ game, view, table: { here } }) {
  if (!view.result?.winners.length) return;
  const { seat } = game.result(view);
  const ending = endingOf(view.result, here.find((each) => each === seat) ?? here[0] ?? seat);
  playSound(ending);
  if (ending === "loss" || !flight()) return;
  const scrap = (_, n) =>
    el("i", { "--x": `${Math.random() * 100}vw`, "--hue": n * 47, "--late": `${Math.random()}s` });
  const confetti = el(
    "div.confetti",
    { "aria-hidden": "true" },
    Array.from({ length: CONFETTI[ending] }, scrap),
  );
  document.body.append(confetti);
  setTimeout(() => confetti.remove(), 3600);
}
