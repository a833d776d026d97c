// Chooses the screen from the address, so that a reload resumes and each tab has its own game.

import { Offline, Refusal, get, post, watchServer } from "./server/api.js";
import { learnCardWords } from "./art/cards.js";
import { ask, el, part, tell } from "./dom.js";
import { keepFocus } from "./focus.js";
import { styled } from "./games/list.js";
import { learnPaces, pace } from "./felt/pace.js";
import { Playing } from "./screens/playing.js";
import { Reviewing } from "./screens/reviewing.js";
import { startScreen } from "./screens/start.js";
import { joinScreen } from "./screens/unfinished.js";

/** @import { Lobby } from "./server/replies.js" */
/** @import { Go, Screen } from "./screens/screens.js" */

const root = part(document, "#screen");
/** @type {Screen | null} */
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

/** @param {Lobby} lobby */
async function presentStart(lobby, straightOn = false) {
  if (!lobby.host) return present("#new", () => joinScreen(lobby, go));
  const setup = await get("setup");
  if (straightOn && setup.straight_to === "game") return go.newGame(setup.chosen);
  if (straightOn && setup.straight_to === "replay") return go.replay();
  present("#new", () => startScreen(setup, lobby, go));
}

/** @type {Go} */
const go = {
  start: async () => presentStart(await get("lobby")),
  newGame: async (chosen) => go.table(await post("games", { ...chosen, pace })),
  game: async (id) => go.table(await get(`games/${id}`)),
  async replay(file) {
    const table = await (file ? post("replays", file) : post("replays/given"));
    if (!file || table.finished) return go.table(table);
    const warning = el("p", {}, "A replay shows every hand.");
    const answer = await ask("This game is unfinished", warning, ["Play on", "Replay"]);
    if (answer) go.table(answer === "Replay" ? table : await post(`games/${table.id}/resume`));
  },
  table(table) {
    if (table.replay) return go.review(table, 1, 0, true);
    present(`#game=${table.id}`, () => new Playing(table, go));
  },
  review(table, round, step, running = false) {
    if (table.finished_rounds === 0) return go.table(table);
    const address = location.hash.startsWith(`#review=${table.id}`)
      ? location.hash
      : `#review=${table.id}`;
    present(address, () => new Reviewing(table, { round, step, running }, go));
  },
};

async function route() {
  const visit = ++visits;
  const lobby = await get("lobby");
  learnCardWords(lobby.cards);
  learnPaces(lobby);
  await styled;
  const place = new URLSearchParams(location.hash.slice(1));
  const id = place.get("game") ?? place.get("review");
  if (!id) return presentStart(lobby, !place.has("new"));
  const table = await get(`games/${encodeURIComponent(id)}`);
  if (visit !== visits) return;
  if (place.has("game")) return go.table(table);
  go.review(table, Number(place.get("round")) || 1, Number(place.get("step")) || 0);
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

// Report the errors that no screen has handled. The banner already reports a lost server.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal || event.reason instanceof Offline)) return;
  event.preventDefault();
  if (event.reason instanceof Offline) return;
  tell("Sorry", event.reason.message);
  if (event.reason.status === 404 && location.hash !== "#new") backToStart();
});
addEventListener("popstate", routeOrStart);
// The key is now in a cookie. Drop it from the URL, so that sharing the URL does not share it.
if (location.search) history.replaceState(null, "", `/${location.hash}`);
keepFocus();
watchServer(() => (current ? current.resume?.() : routeOrStart()));
routeOrStart();
