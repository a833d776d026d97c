// The start screen's list of the games that can be played on.

import { get, post } from "../server/api.js";
import { ask, button, el, iconButton } from "../dom.js";
import { agentLabel } from "../felt/tile.js";
import { saveAs } from "./saving.js";

/** @import { Lobby, Unfinished } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {Unfinished["seats"][0]} seat @param {string} [soFar] */
function withStanding(seat, soFar) {
  const agent = agentLabel(seat);
  return `${seat.name}${agent ? ` (${agent})` : ""}${soFar ? `: ${soFar}` : ""}`;
}

/** @param {Unfinished} game */
export const described = ({ title, seats, standing, round, moved }) =>
  el(
    "span.described",
    {},
    el("b", {}, round > 1 ? `${title}, round ${round}` : title),
    el("span", {}, seats.map((seat, n) => withStanding(seat, standing[n])).join(" · ")),
    el("small", {}, WHEN.format(moved * 1000)),
  );

/** @param {Lobby} lobby @param {Go} go */
export function unfinishedPaper(lobby, go) {
  /** @param {Unfinished} game */
  async function end(game) {
    const { id, version, can_save } = game;
    const choices = ["Keep it", "End it", ...(can_save ? ["Save and end it"] : [])];
    const words = el("p", {}, "It will be gone from this list, for everyone.");
    const answer = choices.indexOf(await ask("End this game?", words, choices));
    if (answer === 1 || (answer === 2 && (await saveAs(game))))
      await post(`games/${id}/end`, { version }).finally(go.start);
  }

  /** @param {Lobby} lobby */
  function rows({ games, older }) {
    async function more({ currentTarget }) {
      const next = rows(await get(`lobby?skip=${older}`));
      currentTarget.parentElement.replaceWith(...next);
    }
    const row = (game) =>
      el(
        "li",
        {},
        described(game),
        button("Play on", () => go.playOn(game.id), { "data-key": game.id }),
        iconButton("End this game", "cross", () => end(game), { "data-key": `end ${game.id}` }),
      );
    return [...games.map(row), ...(older ? [el("li", {}, button("Older games", more))] : [])];
  }

  const list = [el("h2", {}, "Unfinished games"), el("ol.unfinished", {}, rows(lobby))];
  const notice = lobby.notice && el("p.problem", { role: "alert" }, lobby.notice);
  return el("section", {}, notice, lobby.games.length > 0 && el("section.paper", {}, list));
}
