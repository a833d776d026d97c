// Chooses the screen from the address, so that a reload resumes and each tab has its own game.

import { Offline, Refusal, get, post, watchServer } from "./api.js";
import { learnCardWords } from "./art/cards.js";
import { part, tell } from "./dom.js";
import { styled } from "./games/list.js";
import { learnPaces } from "./pace.js";
import { Playing } from "./playing.js";
import { Reviewing } from "./reviewing.js";
import { startScreen } from "./start.js";

/** @import { Chosen, Setup } from "./replies.js" */
/** @import { Go, Screen } from "./screens.js" */

const root = part(document, "#screen");
/** @type {Setup | null} */
let setup = null;
/** @type {Chosen | null} */
let lastChosen = null;
let current = null;
let visits = 0;

/** @param {string} address @param {() => Screen} makeScreen */
function present(address, makeScreen) {
  visits += 1;
  current?.close?.();
  if (address !== location.hash)
    history[location.hash ? "pushState" : "replaceState"](null, "", address);
  current = makeScreen();
  root.replaceChildren(current.element);
  scrollTo(0, 0);
  current.open();
}

/** @param {Setup} setup */
const presentStart = (setup) =>
  present("#new", () => startScreen(setup, lastChosen ?? setup.chosen, go));

/** @type {Go} */
const go = {
  async start() {
    setup = await get("setup"); // A run may have finished since.
    presentStart(setup);
  },
  async newGame(chosen) {
    go.table(await post("games", chosen));
  },
  async replay(file) {
    go.table(await (file ? post("replays", file) : post("replays/given")));
  },
  table(table) {
    if (table.replay) return go.review(table, 1, 0, true);
    lastChosen = table.setup;
    present(`#game=${table.id}`, () => new Playing(table, go));
  },
  review(table, round, step, running = false) {
    const address = location.hash.startsWith(`#review=${table.id}`)
      ? location.hash
      : `#review=${table.id}`;
    present(address, () => new Reviewing(table, { round, step, running }, go));
  },
};

async function route() {
  const visit = ++visits;
  if (!setup) {
    setup = await get("setup");
    learnCardWords(setup.cards);
    learnPaces(setup);
  }
  await styled;
  const place = new URLSearchParams(location.hash.slice(1));
  const id = place.get("game") ?? place.get("review");
  if (id) {
    const table = await get(`games/${encodeURIComponent(id)}`);
    if (visit !== visits) return;
    if (place.has("game")) return go.table(table);
    return go.review(table, Number(place.get("round")) || 1, Number(place.get("step")) || 0);
  }
  if (place.has("new") || !setup.straight_to) return presentStart(setup);
  return setup.straight_to === "game" ? go.newGame(setup.chosen) : go.replay();
}

function backToStart() {
  history.replaceState(null, "", "#new"); // The Back button should not lead to a dead end.
  return go.start();
}

async function routeOrStart() {
  try {
    await route();
  } catch (error) {
    if (error instanceof Refusal) await backToStart();
    throw error;
  }
}

// Whatever no screen has dealt with itself. The banner already tells of a lost server.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal || event.reason instanceof Offline)) return;
  event.preventDefault();
  if (event.reason instanceof Offline) return;
  tell("Sorry", event.reason.message);
  if (event.reason.status === 404 && location.hash !== "#new") backToStart();
});
addEventListener("popstate", routeOrStart);
watchServer(() => {
  setup = null; // It may be another server now.
  routeOrStart();
});
routeOrStart();
