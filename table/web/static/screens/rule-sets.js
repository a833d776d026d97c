// A game's rule sets on the start screen: the published ones, and the family's own.

import { post } from "../server/api.js";
import { ask, button, el } from "../dom.js";
import { fieldset, pick } from "./fields.js";

/** @import { Editing } from "./start.js" */

/** @param {Editing} editing */
export function ruleSetFields(editing) {
  const { draft, form, on, attempt } = editing;
  const inForce = () => editing.form.rule_sets.find((each) => each.in_force);
  const picks = form.rule_sets.map(({ title, in_force }) => {
    const chosen = () => editing.form.rule_sets.find((each) => each.title === title)?.options;
    const use = () => {
      Object.assign(draft.options[draft.game], structuredClone(chosen()));
      draft.rules_name = null; // It was typed for other rules.
    };
    return pick("rules", title, in_force, on(use), title);
  });

  const send = (path) =>
    attempt(async () => {
      await post(path, draft);
      draft.rules_name = null;
      await editing.changed();
    });
  async function forget() {
    const words = el("p", {}, `“${inForce()?.title}” will be gone from this list.`);
    if ((await ask("Forget these rules?", words, ["Keep them", "Forget them"])) === "Forget them")
      await send(`rule-sets/${inForce()?.id}/forget`);
  }
  const id = inForce()?.id ?? null;
  const name = el("input", {
    "aria-label": "A name for these rules",
    "data-key": "rules name",
    autocomplete: "off",
    placeholder: id === null ? "Change a rule to name it" : "A name for these rules",
    disabled: id === null,
    value: draft.rules_name,
    oninput: on(({ value }) => (draft.rules_name = value)),
    onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), send("rule-sets")),
  });
  const naming = el(
    "div.naming",
    {},
    name,
    button(id ? "Rename" : "Keep", () => send("rule-sets"), {
      disabled: id === null,
      "data-key": "keep",
    }),
    button("Forget", forget, { disabled: !id }),
  );
  return picks.length > 0 && fieldset("Which rules", el("div.picks", {}, picks), naming);
}
