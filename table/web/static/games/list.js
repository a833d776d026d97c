// The games, by the server's name for each. A game's style sheet in this folder has that name too.

import { el } from "../dom.js";
import { crazyEights } from "./crazy-eights.js";
import { oldMaid } from "./old-maid.js";

/** @import { Game } from "./game.js" */

/** @type {Record<string, Game<any>>} */
export const GAMES = {
  "crazy-eights": crazyEights,
  "old-maid": oldMaid,
};

/** Resolves when the games' style sheets have loaded. They come last, and so override the rest. */
export const styled = Promise.all(
  Object.keys(GAMES).map(
    (name) =>
      new Promise((done) => {
        const href = new URL(`${name}.css`, import.meta.url);
        document.head.append(el("link", { rel: "stylesheet", href, onload: done, onerror: done }));
      }),
  ),
);
