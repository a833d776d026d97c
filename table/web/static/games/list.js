// The games, by the server's name for each.

import { crazyEights } from "./crazy-eights.js";
import { oldMaid } from "./old-maid.js";

/** @import { Game } from "./game.js" */

/** @type {Record<string, Game<any>>} */
export const GAMES = {
  "crazy-eights": crazyEights,
  "old-maid": oldMaid,
};
