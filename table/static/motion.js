// Acts out events on the felt: cards fly, players speak, and the log grows.

import { cardArt } from "./art/cards.js";
import { el, sleep } from "./dom.js";
import { beat, flight } from "./pace.js";

const CONFETTI = 40;

/** Go from the view on show to `next`. With `open`, every hand is face up. */
export async function perform(felt, events, next, open) {
  if (!flight()) {
    felt.show(next);
    events.forEach((event) => announce(felt, event));
    return;
  }
  const sees = (seat) => open || seat === next.me;
  let view = structuredClone({ ...(felt.view ?? next), choices: [], prompt: "" });
  for (const event of events) {
    if (event.kind === "pair") await sleep(beat() * 0.4); // Time to see why it is a pair.
    if (!felt.element.isConnected) return;
    announce(felt, event);
    if (event.kind === "deal") view = await deal(felt, event, next);
    else if (event.cards) await moveCards(felt, view, event, next, sees);
    if (event.kind === "pair") await sleep(beat() * 0.2);
  }
  felt.show(next);
  if (events.some((event) => event.kind === "end") && next.result.winners.includes(next.me))
    celebrate();
}

function announce(felt, event) {
  if (event.text) felt.write([event.text]);
  if (event.says) felt.bubble(event.seat, event.says, event.kind);
}

async function deal(felt, event, next) {
  const bare = "fan" in next ? { fan: [], pairs: [], offerer: null } : { pile: [], suit: null };
  const view = structuredClone({
    ...next,
    ...bare,
    hands: event.hands,
    choices: [],
    prompt: "",
    turn: null,
    dealing: true,
  });
  felt.show(view);
  const from = felt.find("pile" in view ? "stock" : "offer").getBoundingClientRect();
  const flights = view.hands.flatMap((_, seat) => {
    const cards = felt.cardsIn(seat);
    if (cards.length === 0) return fly(null, from, felt.find(seat), 0, false);
    return cards.map((to, n) => fly(null, from, to, (2 * flight() * n) / cards.length, true));
  });
  await Promise.all(flights);
  if ("fan" in view) await sleep(beat());
  return view;
}

async function moveCards(felt, view, { cards, source, target, position }, next, sees) {
  const starts = cards.map((card) => felt.find(source, card, position).getBoundingClientRect());
  for (const card of cards) {
    takeOut(view, source, card);
    if (target === "pile") view.pile.push(card);
    else if (target !== "pairs") addToHand(view, target, sees(target) ? card : null);
  }
  if (target === "pairs") layDown(view, cards, next);
  felt.show(view);
  const gap = flight() * Math.min(0.3, 1 / cards.length);
  const twins = (card, n) => target === "pairs" && cards[n + 1] === card;
  const landings = cards.map((card, n) =>
    twins(card, n) ? felt.find(target, card).previousSibling : felt.find(target, card),
  );
  await Promise.all(
    cards.map((card, n) =>
      fly(card, starts[n], landings[n], n * gap, card === landings[n].dataset.card),
    ),
  );
}

function takeOut(view, place, card) {
  if (place === "stock") view.stock = Math.max(0, view.stock - 1);
  if (place === "fan") {
    takeOut(view, view.offerer, card);
    view.fan = [];
  }
  // In a face-down hand the card is not found, and the last one goes.
  if (typeof place === "number") view.hands[place].splice(view.hands[place].indexOf(card), 1);
}

function addToHand(view, seat, card) {
  view.hands[seat] = [...view.hands[seat], card].sort(bySuitAndRank);
}

/** Pairs go straight to the places that they have in `next`. */
function layDown(view, cards, next) {
  const down = new Set([...view.pairs.flat(), ...cards]);
  view.pairs = next.pairs
    .map((pair) => pair.filter((card) => down.has(card)))
    .filter((pair) => pair.length > 0);
}

function bySuitAndRank(one, other) {
  const order = (card) => {
    if (card === null || card === "JK" || card === "OM") return 99;
    return card[0] === "P"
      ? Number(card.slice(1))
      : 13 * "CDHS".indexOf(card[1]) + "A23456789TJQK".indexOf(card[0]);
  };
  return order(one) - order(other);
}

/** Fly a copy of a card from a rectangle to an element, which may hide until the copy lands. */
async function fly(card, from, target, delay, hideTarget) {
  const to = target.getBoundingClientRect();
  const ghost = el("span.card.flying", { "aria-hidden": "true" }, cardArt(card));
  const at = ({ left, top, width, height }) => ({
    translate: `${left + width / 2 - 50}px ${top + height / 2 - 70}px`,
    scale: Math.min(width, height / 1.4, 120) / 100,
  });
  document.body.append(ghost);
  target.classList.toggle("awaited", hideTarget);
  const timing = {
    duration: flight() * 1000,
    delay: delay * 1000,
    easing: "cubic-bezier(.3, .1, .2, 1)",
    fill: "both",
  };
  ghost.animate([at(from), at(to)], timing);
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
