// The start screen's controls for a choice, and for each kind of option.

import { cardArt } from "../art/cards.js";
import { el } from "../dom.js";
import { GAMES } from "../games/list.js";

/** @import { Field } from "../server/replies.js" */
/** @import { Editing } from "./start.js" */

/** @param {string} game */
export const coverOf = (game) => GAMES[game].start;

const labelled = (input, title, help) =>
  el("label.rule", {}, input, el("span", {}, el("b", {}, title), " ", el("small", {}, help)));

export const fieldset = (title, ...content) =>
  el("fieldset", {}, el("legend", {}, title), ...content);

export function pick(group, value, checked, onchange, ...content) {
  const attributes = { name: group, checked, "data-key": `${group} ${value}`, onchange };
  return el("label.pick", {}, el("input", { type: "radio", ...attributes }), content);
}

export function tickBox(key, title, help, checked, onchange, disabled = false) {
  const attributes = { checked, disabled, "data-key": key, onchange };
  return labelled(el("input", { type: "checkbox", ...attributes }), title, help);
}

/** A box for each of a set's choices. The game's own `Ticks` say what each comes to. */
function tickSet({ title, choices }, /** @type {Editing} */ editing) {
  const ticks = coverOf(editing.draft.game).ticks?.(editing);
  if (!ticks) return null;
  const boxes = choices.map((choice) => ({ choice, ...ticks.stateOf(choice) }));
  const setAll = ({ checked }) => choices.forEach((choice) => ticks.set(choice, checked));
  const all = boxes.every(({ on, disabled }) => on || disabled);
  return fieldset(
    title,
    tickBox("all", "All of them", "", all, editing.on(setAll)),
    boxes.map(({ choice, on, help, disabled }) => {
      const set = editing.on(({ checked }) => ticks.set(choice, checked));
      return tickBox(choice.name, choice.title, help, on, set, disabled);
    }),
  );
}

/** @param {Field} field @param {any} value @param {Editing} editing */
export function optionField(field, value, editing) {
  const { draft, form, on } = editing;
  const { name, title, help, kind } = field;
  const set = (to) => (draft.options[draft.game][name] = to);
  const { picks: allPicks, editors = {} } = coverOf(draft.game);
  if (name in editors) return editors[name] && fieldset(title, editors[name](editing));
  if (allPicks?.[name] || kind === "str") {
    const { title: heading, choices, cards = {} } = { ...field, ...allPicks?.[name] };
    const picks = choices.map((each) => {
      const card = cards[String(each.name)];
      const choose = on(() => set(each.name));
      return pick(name, each.name, value === each.name, choose, card && cardArt(card), each.title);
    });
    return fieldset(heading, el("div.picks", {}, picks));
  }
  if (kind === "set") return tickSet(field, editing);
  if (kind === "bool")
    return tickBox(
      name,
      title,
      help,
      value,
      on(({ checked }) => set(checked)),
    );
  const oninput = on(({ value }) => set(value === "" ? form.defaults[name] : Number(value)));
  const limits = { type: "number", min: field.low, max: field.high };
  return labelled(el("input", { ...limits, value, "data-key": name, oninput }), title, help);
}
