// Chooses the screen from the address, so that a reload resumes and each tab has its own game.

import { Offline, Refusal, formFor, get, post, watchServer, whereNow } from "./server/api.js";
import { learnCardWords } from "./art/cards.js";
import { ask, el, part, tell } from "./dom.js";
import { keepFocus } from "./focus.js";
import { learnPaces, pace } from "./felt/pace.js";
import { watchPresses } from "./presses.js";
import { wakeSound } from "./sound.js";
import { joinScreen } from "./screens/join.js";
import { Playing } from "./screens/playing.js";
import { Reviewing } from "./screens/reviewing.js";
import { keepDraft, startScreen, unsentDraft } from "./screens/start.js";
import { described } from "./screens/unfinished.js";

/** @import { Lobby, Table } from "./server/replies.js" */
/** @import { Go, Screen } from "./screens/screens.js" */

const root = part(document, "#screen");
/** @type {Screen | null} */
let current = null;
let visits = 0;
let presented = ""; // The address of the screen on show.
let lastGame = ""; // The last with people in it that this tab has shown.

/** @param {string} address @param {() => Screen} makeScreen */
function present(address, makeScreen, replace = !location.hash) {
  visits += 1;
  current?.close?.();
  if (address !== presented) document.querySelectorAll("dialog").forEach((each) => each.close());
  if (address !== "#new") keepDraft(null);
  presented = address;
  if (address !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", address);
  current = makeScreen();
  root.replaceChildren(current.element);
  scrollTo(0, 0);
  current.open();
}

/** @param {Lobby} lobby */
async function presentStart(lobby, straightOn = false) {
  if (!lobby.host) return present("#new", () => joinScreen(lobby, go, straightOn));
  const setup = await get(`setup?after=${lastGame}`);
  if (straightOn && setup.straight_to === "replay") return go.replay();
  const isDealt = straightOn && setup.straight_to === "game";
  const deal = () => go.newGame(setup.draft);
  const begun = lobby.games.find((game) => game.id === setup.in_progress);
  if (isDealt && !begun) return deal();
  const form = await formFor(unsentDraft() ?? setup.draft).catch(() => formFor(setup.draft));
  present("#new", () => startScreen(form, lobby, go));
  if (!isDealt || !begun) return;
  const answer = await ask("This game is in progress", described(begun), ["Play on", "New game"]);
  if (answer) await (answer === "Play on" ? go.playOn(begun.id) : deal());
}

/** @type {Go} */
const go = {
  start: async () => presentStart(await get("lobby")),
  newGame: async (draft) => go.table(await post("games", { ...draft, pace })),
  game: async (id, replace) => go.table(await whereNow(await get(`games/${id}`)), replace),
  playOn: async (id) => go.table(await post(`games/${id}/play-on`)),
  async replay(file) {
    const table = await (file ? post("replays", file) : post("replays/given"));
    if (!file || table.finished) return go.table(table);
    const warning = el("p", {}, "A replay shows every hand.");
    const answer = await ask("This game is unfinished", warning, ["Play on", "Replay"]);
    if (answer) await (answer === "Replay" ? go.table(table) : go.playOn(table.id));
  },
  table(table, replace) {
    if (table.replay) return go.review(table, 1, 0, true);
    if (table.seats.some((seat) => seat.agent === null)) lastGame = table.id;
    present(`#game=${table.id}`, () => new Playing(table, go), replace);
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
  const place = new URLSearchParams(location.hash.slice(1));
  const id = place.get("game") ?? place.get("review");
  if (!id) return presentStart(lobby, !place.has("new"));
  const named = await get(`games/${encodeURIComponent(id)}`);
  const table = place.has("game") ? await whereNow(named) : named;
  if (visit !== visits) return;
  if (place.has("game")) return go.table(table, true);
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
addEventListener("unhandledrejection", async (event) => {
  if (!(event.reason instanceof Refusal || event.reason instanceof Offline)) return;
  event.preventDefault();
  if (event.reason instanceof Offline) return;
  if (event.reason.status === 404 && location.hash !== "#new") await backToStart();
  tell("Sorry", event.reason.message);
});
addEventListener("popstate", routeOrStart);
// The host's key is now in a cookie. Drop it from the URL, so that sharing that does not share it.
if (new URLSearchParams(location.search).has("key"))
  history.replaceState(null, "", `/${location.hash}`);
watchPresses();
wakeSound();
keepFocus();
watchServer(() => (current ? current.resume?.() : routeOrStart()));
routeOrStart();
