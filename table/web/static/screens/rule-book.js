// The rules in force, under their headings, with pictures of the cards that they speak of.

import { cardArt } from "../art/cards.js";
import { el } from "../dom.js";

/** @import { RuleBook, RuleGroup } from "../server/replies.js" */

const MOST_PICTURES = 3;

/** @param {RuleBook} book */
export function ruleBook({ groups, signs }) {
  /** @param {RuleGroup["lines"][0]} line */
  const item = ({ text, cards }) =>
    el(
      "li",
      {},
      cards.slice(0, MOST_PICTURES).map((card) => cardArt(card, false, signs[card])),
      el("span", {}, text),
    );
  return el(
    "div.rule-book",
    {},
    groups.flatMap(({ heading, lines }) => [el("h3", {}, heading), el("ul", {}, lines.map(item))]),
  );
}
