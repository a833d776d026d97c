// A guest's way to a seat, and out of one that was taken by mistake.

import { get, post } from "../server/api.js";
import { ask, button, el, update } from "../dom.js";
import { personButton } from "../felt/tile.js";
import { described } from "./unfinished.js";

/** @import { Lobby, Seat, Unfinished } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

const LOOK_AGAIN_MS = 2000;

/** @type {(game: {id: string, seats: Seat[]}, seat: number, go: Go) => HTMLElement} */
export function joinButton({ id, seats }, seat, go) {
  const sit = async () => go.table(await post(`games/${id}/seats/${seat}/join`));
  const look = { "data-key": `${id} ${seat}` };
  return personButton(seats[seat], `I am ${seats[seat].name}`, sit, look);
}

/**
 * A guest's button that gives their seat up. `leaving` is called just before that is sent.
 * @type {(game: {id: string, seats: Seat[], here: number[]}, go: Go, look?: object,
 *   leaving?: () => void) => HTMLElement}
 */
export function notMeButton({ id, seats, here: [seat] }, go, look, leaving) {
  const label = `I am not ${seats[seat].name}`;
  async function giveUp() {
    const words = el("p", {}, `${seats[seat].name}'s seat will be free, and you can choose again.`);
    if ((await ask("Give up this seat?", words, ["Keep it", "Give it up"])) !== "Give it up")
      return;
    leaving?.();
    await post(`games/${id}/seats/${seat}/free`).finally(go.start);
  }
  return button(label, giveUp, { "aria-label": label, title: label, ...look });
}

/**
 * A guest who has a seat is taken to each new game of their evening. They are taken to the present
 * one only with `straightOn`, since otherwise they have just left it.
 * @param {Lobby} lobby @param {Go} go @param {boolean} straightOn
 */
export function joinScreen(lobby, go, straightOn) {
  const list = el("section.paper");
  const left = straightOn ? null : lobby.expected?.id;
  let timer = 0;

  /** @param {Unfinished} game */
  function offer(game) {
    const { id, seated, here, free } = game;
    const enter = () => go.game(id);
    const buttons = here.length
      ? [button("Play on", enter, { kind: "gold", "data-key": id }), notMeButton(game, go)]
      : [
          ...free.map((seat) => joinButton(game, seat, go)),
          seated && button("Watch", enter, { "data-key": id }),
        ];
    return el("div.joining", { "data-key": id }, described(game), el("div.row", {}, buttons));
  }

  /** @param {Lobby} lobby */
  function show({ games, expected }) {
    if (!timer) return;
    if (expected?.here.length && expected.id !== left) go.game(expected.id, true);
    const all = expected ? [expected, ...games.filter((game) => game.id !== expected.id)] : games;
    const none = el(
      "p",
      { role: "status", tabindex: 0 },
      "No seat is free yet. One shows here as soon as the host offers it.",
    );
    update(list, el("h2", {}, "Take your seat"), all.length ? all.map(offer) : none);
  }

  return {
    element: el("div.start.joining", {}, el("h1", {}, "cardnight"), list),
    open() {
      document.title = "cardnight";
      timer = setInterval(() => get("lobby").then(show, () => {}), LOOK_AGAIN_MS);
      show(lobby);
    },
    close: () => void (clearInterval(timer), (timer = 0)),
  };
}
