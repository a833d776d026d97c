// The bar above the table.

import { ask, button, el } from "./dom.js";
import { GAMES } from "./games/list.js";
import { paceControl } from "./pace.js";

/** @import { Table } from "./replies.js" */

/** @param {Table} table @param {Element} wayOut @param {Element} subtitle */
export function topBar(table, wayOut, subtitle) {
  const lines = el(
    "ul.lines",
    {},
    table.rules.map((line) => el("li", {}, line)),
  );
  const keys = el(
    "p.aside",
    {},
    `Keys: ← → choose, Enter plays, ${GAMES[table.view.game].keysLine}`,
  );
  const showRules = () => ask(`${table.title}: the rules`, el("div", {}, lines, keys), ["OK"]);
  document.title = `${table.title} · cardnight`;
  return el(
    "header.bar",
    {},
    wayOut,
    el("h1", {}, table.title, subtitle),
    paceControl(),
    button("Rules", showRules, { picture: "help", kind: "quiet", "aria-label": "Rules" }),
  );
}
