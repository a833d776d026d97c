// The games that can be played on: a list for the host's start screen, and a guest's whole screen.

import { get, leave, post } from "../server/api.js";
import { ask, button, download, el, iconButton, once, update } from "../dom.js";
import { personButton } from "../felt/tile.js";

/** @import { Lobby, Unfinished } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

const LOOK_AGAIN_MS = 2000;
const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {string} title @param {Blob} record */
export function saveRecord(title, record) {
  const game = title.toLowerCase().replaceAll(" ", "-");
  download(`${game}-${new Date().toLocaleDateString("sv")}.json`, record);
}

/** @param {Unfinished} game */
const described = ({ title, seats, round, moved }) =>
  el(
    "span.described",
    {},
    el("b", {}, round > 1 ? `${title}, round ${round}` : title),
    el("span", {}, seats.map((seat) => seat.name).join(", ")),
    el("small", {}, WHEN.format(moved * 1000)),
  );

/** @param {Lobby} lobby @param {Go} go */
export function unfinishedPaper({ games }, go) {
  /** @param {Unfinished} game */
  async function end({ id, title, can_save }) {
    const choices = ["Keep it", "End it", ...(can_save ? ["Save and end it"] : [])];
    const answer = await ask(
      "End this game?",
      el("p", {}, "It will be gone from this list, for everyone."),
      choices,
    );
    if (choices.indexOf(answer) < 1) return;
    const record = await leave(id);
    if (answer === choices[2]) saveRecord(title, record);
    await go.start();
  }
  const rows = games.map((game) =>
    el(
      "li",
      {},
      described(game),
      button(
        "Play on",
        once(() => go.game(game.id)),
        { "data-key": game.id },
      ),
      iconButton("End this game", "cross", () => end(game), { "data-key": `end ${game.id}` }),
    ),
  );
  return el("section.paper", {}, el("h2", {}, "Unfinished games"), el("ol.unfinished", {}, rows));
}

/** @param {Lobby} lobby @param {Go} go */
export function joinScreen(lobby, go) {
  const list = el("section.paper");
  let timer = 0;

  /** @param {Unfinished} game */
  function offer(game) {
    const { id, seats, seated, free } = game;
    const join = (seat) => {
      const sit = async () => go.table(await post(`games/${id}/seats/${seat}/join`));
      return personButton(seats, seat, "", once(sit), { "data-key": `${id} ${seat}` });
    };
    const playOn = button(
      "Play on",
      once(() => go.game(id)),
      { kind: "gold", "data-key": id },
    );
    return el(
      "div.joining",
      {},
      described(game),
      el("div.row", {}, seated ? playOn : free.map(join)),
    );
  }

  /** @param {Lobby} lobby */
  function show({ games }) {
    const none = el(
      "p",
      { role: "status", tabindex: 0 },
      "No seat is free yet. One shows here as soon as the host offers it.",
    );
    update(list, el("h2", {}, "Take your seat"), games.length ? games.map(offer) : none);
  }

  show(lobby);
  return {
    element: el("div.start.joining", {}, el("h1", {}, "cardnight"), list),
    open() {
      document.title = "cardnight";
      timer = setInterval(() => get("lobby").then(show, () => {}), LOOK_AGAIN_MS);
    },
    close: () => clearInterval(timer),
  };
}
