// The start screen's list of the games that can be played on, and of those that are damaged.

import { leave } from "../server/api.js";
import { ask, button, counted, el, iconButton } from "../dom.js";
import { agentLabel } from "../felt/tile.js";
import { saveAs } from "./saving.js";

/** @import { Lobby, Unfinished } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {Unfinished["seats"][0]} seat */
function standing(seat) {
  const { name, cards, score } = seat;
  const agent = agentLabel(seat);
  const soFar = score != null ? counted(score, "point") : cards != null && counted(cards, "card");
  return `${name}${agent ? ` (${agent})` : ""}${soFar ? `: ${soFar}` : ""}`;
}

/** @param {Unfinished} game */
export const described = ({ title, seats, round, moved }) =>
  el(
    "span.described",
    {},
    el("b", {}, round > 1 ? `${title}, round ${round}` : title),
    el("span", {}, seats.map(standing).join(" · ")),
    el("small", {}, WHEN.format(moved * 1000)),
  );

/** @param {Lobby} lobby @param {Go} go */
export function unfinishedPaper({ games, damaged }, go) {
  /** @param {{id: string} & Partial<Unfinished>} game */
  async function end(game) {
    const { id, can_save } = game;
    const choices = ["Keep it", "End it", ...(can_save ? ["Save and end it"] : [])];
    const answer = await ask(
      "End this game?",
      el("p", {}, "It will be gone from this list, for everyone."),
      choices,
    );
    if (choices.indexOf(answer) < 1) return;
    await (answer === choices[2] ? saveAs(game, leave) : leave(id));
    await go.start();
  }
  const ending = (game) =>
    iconButton("End this game", "cross", () => end(game), { "data-key": `end ${game.id}` });
  /** @param {Unfinished} game */
  function row(game) {
    const playOn = () => go.playOn(game.id);
    const look = { "data-key": game.id };
    return el("li", {}, described(game), button("Play on", playOn, look), ending(game));
  }
  function damagedRow([id, title]) {
    const why = el("span", {}, "This stored game is damaged, and cannot be played.");
    return el("li", {}, el("span.described", {}, el("b", {}, title), why), ending({ id, title }));
  }
  const rows = [...games.map(row), ...Object.entries(damaged).map(damagedRow)];
  const list = el("ol.unfinished", {}, rows);
  return rows.length > 0 && el("section.paper", {}, el("h2", {}, "Unfinished games"), list);
}
