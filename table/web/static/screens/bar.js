// The bar beside the table: the exit button, the title, and the rules.

import { ask, el, iconButton } from "../dom.js";
import { GAMES } from "../games/list.js";
import { get } from "../server/api.js";
import { ruleBook } from "./rule-book.js";

/** @import { Child } from "../dom.js" */
/** @import { Table } from "../server/replies.js" */

/**
 * `onReading` is called with true when the rules are opened, and false when they are closed.
 * @param {Table} table @param {Element} subtitle @param {Child[]} controls The exit button first.
 * @param {(reading: boolean) => void} [onReading]
 */
export function topBar(table, subtitle, [wayOut, ...others], onReading) {
  const keys = `Keys: the arrows choose, Enter plays, ${GAMES[table.view.game].keysLine(table.view)}`;
  const showRules = async () => {
    const rules = [ruleBook(await get(`games/${table.id}/rules`)), el("p.aside", {}, keys)];
    onReading?.(true);
    await ask(`${table.title}: the rules`, rules, ["OK"]);
    onReading?.(false);
  };
  document.title = `${table.title} · cardnight`;
  return el(
    "header.bar",
    {},
    wayOut,
    el("h1", {}, table.title, subtitle),
    others,
    iconButton("Rules", "help", showRules),
  );
}
