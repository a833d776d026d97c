// The start screen's choices, which this browser keeps over a reload.

import { remembered } from "../dom.js";
import { lineupOf } from "./lineup.js";

/** @import { Sitter } from "./lineup.js" */
/** @import { Options, Setup } from "../server/replies.js" */

/**
 * What the screen opens with: the party's last game or else the command line's flags, under any
 * changes that were made here since. Each game has its own options, but there is one lineup.
 * @type {(setup: Setup) => {game: string, options: Record<string, Options>, lineup: Sitter[]}}
 */
export function draftFor({ chosen: asked, games, party, straight_to, default_agent }) {
  // Unless the command line has named opponents, they are a fair match for a newcomer.
  const fair =
    (!straight_to && games.find((game) => game.name === asked.game)?.fair_agent) || default_agent;
  const chosen = {
    ...asked,
    lineup: asked.lineup.map((key) => (key === default_agent ? fair : key)),
  };
  const flags = JSON.stringify([chosen, games.map((game) => game.defaults)]);
  const last = JSON.parse(remembered("draft") ?? "null");
  const defaults = Object.fromEntries(games.map((game) => [game.name, game.defaults]));
  const draft = last?.flags === flags ? last : { flags, options: structuredClone(defaults) };
  for (const each of [!draft.game && chosen, draft.after !== party?.game && party?.chosen]) {
    if (!each) continue;
    draft.options[each.game] = structuredClone({ ...defaults[each.game], ...each.options });
    Object.assign(draft, { game: each.game, lineup: lineupOf(each) });
  }
  return Object.assign(draft, { after: party?.game });
}

export const keepDraft = (draft) => remembered("draft", JSON.stringify(draft));
