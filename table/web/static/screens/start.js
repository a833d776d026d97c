// The start screen: the game, how hard, and Play. It is a form that edits a draft. After each
// change, the server says what the draft now comes to, and that is what is drawn.

import { Refusal, formFor } from "../server/api.js";
import { cardArt } from "../art/cards.js";
import { button, el, remembered, update } from "../dom.js";
import { coverOf, optionField, pick } from "./fields.js";
import { winsLine } from "../felt/result.js";
import { isAgent, lineupWords, playerFields, setOpponents } from "./lineup.js";
import { ruleBook } from "./rule-book.js";
import { ruleSetFields } from "./rule-sets.js";
import { unfinishedPaper } from "./unfinished.js";

/** @import { Draft, Form, Lobby } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

/**
 * @typedef {object} Editing Controls outlive a drawing, so their handlers look these up afresh.
 * @property {Draft} draft
 * @property {Form} form
 * @property {() => Promise<void>} changed
 * @property {(change: (control: any) => unknown) => (event: any) => void} on Wraps a handler.
 * @property {(action: () => Promise<unknown>) => Promise<void>} attempt Shows any refusal.
 */

const PATIENCE_MS = 800; // Only the first run, which compiles the games, takes this long.

/** Changes last through a reload, and end when the screen is left. @returns {Draft | null} */
export const unsentDraft = () => JSON.parse(remembered("draft", undefined, true) ?? "null");
export const keepDraft = (draft) => remembered("draft", JSON.stringify(draft), true);

/** @param {Form} first @param {Lobby} lobby @param {Go} go */
export function startScreen(first, lobby, go) {
  const { draft } = first;
  let [asked, isBusy, touched] = [0, false, ""];
  /** @type {Editing} */
  const editing = {
    draft,
    form: first,
    async changed() {
      keepDraft(draft);
      const number = ++asked;
      const form = await formFor(draft);
      if (number !== asked) return;
      const { seats, players, unnamed_rules } = (editing.form = form).draft;
      Object.assign(draft, { seats, players, unnamed_rules });
      draw();
    },
    on: (change) => (event) => {
      touched = event.currentTarget.dataset.key;
      change(event.currentTarget);
      editing.changed();
    },
    async attempt(action) {
      if (isBusy) return;
      isBusy = true;
      const patience = el("p.patience", { role: "status" }, "Setting the table…");
      const waiting = setTimeout(() => problem.after(patience), PATIENCE_MS);
      try {
        await action();
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        problem.textContent = error.message;
      } finally {
        isBusy = false;
        clearTimeout(waiting);
        patience.remove();
      }
    },
  };
  const begin = (changes) =>
    editing.attempt(() => go.newGame({ ...draft, rules_name: draft.rules_name ?? "", ...changes }));

  function play(event) {
    event.preventDefault();
    const hasNobody = draft.seats.every((_, number) => isAgent(editing, number));
    begin(hasNobody && { seats: [{ agent: null }, ...draft.seats.slice(1)] });
  }

  function watch() {
    const seats = editing.form.seats.map(({ agent }) => ({ agent: agent ?? first.default_agent }));
    if (element.reportValidity()) begin({ seats, evening: "" });
  }

  function openRecord({ target: input }) {
    const [[file], limit] = [input.files, first.record_limit];
    const tooLarge = `That file is larger than the limit of ${limit.toLocaleString("en")} bytes.`;
    const open = () =>
      file.size > limit ? Promise.reject(new Refusal(tooLarge)) : go.replay(file);
    editing.attempt(open).finally(() => (input.value = ""));
  }

  /** @param {Form["games"][0]} game */
  function gamePick({ name, title, players }) {
    function choose() {
      // One person gets the usual number of opponents.
      const { games, seats, draft: shown } = editing.form;
      const usual = games.find((each) => each.name === shown.game)?.players;
      if (seats.length === usual && seats.filter((seat) => !seat.agent).length === 1)
        draft.players = players;
      draft.game = name;
    }
    const cards = coverOf(name).cards.map((card) => cardArt(card));
    const look = [el("span.cover", {}, cards), el("b", {}, title)];
    return pick("game", name, name === draft.game, editing.on(choose), ...look);
  }

  /** One choice for all the opponents. None is ticked if Players has something else. */
  function howHard() {
    const { seats, agents, levels, in_force } = editing.form;
    const opponents = agents.filter(({ label }) => seats.some((seat) => seat.agent === label));
    const why = coverOf(draft.game).noLevels?.(in_force);
    if (why || opponents.length === 0) return why && el("p.no-levels", {}, why);
    const picks = Object.keys(levels).map((level, n) =>
      pick(
        "level",
        level,
        opponents.every((each) => each.level === level),
        editing.on(() => setOpponents(editing, editing.form.levels[level])),
        el("span.stars", { "aria-hidden": "true" }, "★".repeat(n + 1)),
        level,
      ),
    );
    return el("fieldset.how-hard", {}, el("legend", {}, "How hard?"), el("div.picks", {}, picks));
  }

  function draw() {
    const { form } = editing;
    const top = () =>
      element.querySelector(`[data-key="${CSS.escape(touched)}"]`)?.getBoundingClientRect().top;
    const before = top();
    const options = { ...form.in_force };
    for (const [name, value] of Object.entries(form.book?.implied ?? {})) options[name] ??= value;
    const fields = form.fields.map((field) => optionField(field, options[field.name], editing));
    const book = form.book ? ruleBook(form.book) : el("p", {}, "These rules cannot be played.");
    const inForce = el("section", {}, el("h2", {}, "The rules in force"), book);
    const ruleSet = form.rule_sets.find((each) => each.in_force)?.title;
    update(wins, winsLine(form.wins));
    update(games, form.games.map(gamePick));
    update(levels, howHard());
    update(players.content, playerFields(editing));
    update(
      rules.content,
      el("div.columns", {}, el("section", {}, ruleSetFields(editing), fields), inForce),
    );
    players.summary.textContent = lineupWords(form.seats);
    rules.summary.textContent = [ruleSet, coverOf(draft.game).summary(options)]
      .filter(Boolean)
      .join(", ");
    problem.textContent = form.problem;
    for (const input of element.querySelectorAll("input")) {
      input.checked = input.defaultChecked;
      if (input !== document.activeElement && input !== file) input.value = input.defaultValue;
    }
    // Whatever has come or gone above it, the control that was used stays where it was.
    const after = top();
    if (before !== undefined && after !== undefined) scrollBy(0, after - before);
    touched = "";
  }

  const [wins, levels] = [el("div"), el("div")];
  const games = el("div.games", { role: "radiogroup", "aria-label": "Game" });
  const [players, rules] = [fold("Players", first.lan), fold("Rules")];
  const problem = el("p.problem", { role: "alert" });
  const accept = ".json,application/json";
  const file = el("input", { type: "file", accept, hidden: true, onchange: openRecord });
  const element = /** @type {HTMLFormElement} */ (
    el(
      "form.start",
      { onsubmit: play },
      [el("h1", {}, "cardnight"), wins, unfinishedPaper(lobby, go)],
      [games, levels, players.element, rules.element],
      el(
        "div.go",
        {},
        problem,
        button("Play", () => {}, { type: "submit", picture: "play", kind: "gold" }),
        button("Watch", watch, { picture: "eye" }),
        button("Open…", () => file.click(), { "aria-label": "Open a saved game" }),
        file,
      ),
    )
  );
  // The browser cannot point at a wrong value that is folded away.
  const unfold = ({ target }) => target.closest("details")?.toggleAttribute("open", true);
  element.addEventListener("invalid", unfold, true);
  draw();
  return {
    element,
    open: () => (document.title = "cardnight"),
    resume: go.start,
  };
}

/** A part of the screen that is folded away, behind its title and a summary of what it holds. */
function fold(title, open = false) {
  const [summary, content] = [el("small"), el("div")];
  const heading = el("summary", {}, el("b", {}, title), " ", summary);
  return { summary, content, element: el("details.paper", { open }, heading, content) };
}
