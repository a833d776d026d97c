// The bar beside the table: the exit button, the title, and the rules.

import { ask, el, iconButton } from "../dom.js";
import { GAMES } from "../games/list.js";
import { get } from "../server/api.js";
import { showTitle } from "./your-turn.js";
import { ruleBook } from "./rule-book.js";

/** @import { Child } from "../dom.js" */
/** @import { Table } from "../server/replies.js" */

/** @param {Table} table @param {Element} subtitle @param {Child[]} controls The exit button first. */
export function topBar(table, subtitle, [wayOut, ...others]) {
  const keys = `Keys: the arrows choose, Enter plays, ${GAMES[table.view.game].keysLine(table.view)}`;
  const showRules = async () => {
    const rules = [ruleBook(await get(`games/${table.id}/rules`)), el("p.aside", {}, keys)];
    if (subtitle.isConnected) ask(`${table.title}: the rules`, rules, ["OK"]);
  };
  showTitle(table);
  return el(
    "header.bar",
    {},
    wayOut,
    el("h1", {}, table.title, subtitle),
    others,
    iconButton("Rules", "help", showRules),
  );
}
