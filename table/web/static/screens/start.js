// The start screen. Its options, limits and agents all come from the server.

import { Refusal, preview } from "../server/api.js";
import { cardArt } from "../art/cards.js";
import { button, el, fill, remembered } from "../dom.js";
import { GAMES } from "../games/list.js";
import { winsLine } from "../felt/result.js";
import { agentFor, isPerson, lineupOf, newPerson, playersPaper, refit } from "./lineup.js";
import { ruleBook } from "./rule-book.js";
import { RuleSets } from "./rule-sets.js";
import { unfinishedPaper } from "./unfinished.js";

/** @import { Sitter } from "./lineup.js" */
/** @import { Field, Lobby, Offer, Options, Setup } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

const PATIENCE_MS = 800; // Only the first run, which compiles the games, takes this long.

// The server may offer a game that the page has no file for yet.
/** @param {Offer} game */
const coverOf = (game) => GAMES[game.name]?.start ?? { cards: [null] };

/**
 * What the screen opens with: the party's last game or else the command line's flags, under any
 * changes that were made here since. Each game has its own options, but there is one lineup.
 * @type {(setup: Setup) => {game: string, options: Record<string, Options>, lineup: Sitter[]}}
 */
function draftFor({ chosen, games, party }) {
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

const withPerson = (lineup) => (lineup.some(isPerson) ? lineup : [newPerson(), ...lineup.slice(1)]);

/** @param {Setup} setup @param {Lobby} lobby @param {Go} go */
export function startScreen(setup, lobby, go) {
  const draft = draftFor(setup);
  const { lineup } = draft;
  let game = setup.games.find((each) => each.name === draft.game) ?? setup.games[0];
  let starting = false;
  const keep = () => remembered("draft", JSON.stringify({ ...draft, game: game.name }));
  const onsubmit = (event) => (event.preventDefault(), begin(withPerson(lineup)));
  const oninput = ({ target }) => (keep(), target.type === "number" && followRules());
  const element = /** @type {HTMLFormElement} */ (el("form.start", { onsubmit, oninput }));
  const ruleSets = new Map(setup.games.map((each) => [each, new RuleSets(each)]));
  const [named, book] = [el("div"), el("section.paper")];
  let asked = ""; // The rules whose words were last asked for.
  const problem = el("p.problem", { role: "alert" });
  const unfinished = unfinishedPaper(lobby, go);

  const drafted = () => draft.options[game.name];
  /** @param {Field} field */
  const offered = ({ needs }) => !needs || drafted()[needs.option] === needs.value;
  const changing = (change) => (event) => {
    change(event.target);
    keep();
    draw();
  };

  async function attempt(action) {
    if (starting) return;
    starting = true;
    problem.textContent = "";
    const patience = el("p.patience", { role: "status" }, "Setting the table…");
    const waiting = setTimeout(() => problem.after(patience), PATIENCE_MS);
    try {
      await action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem.textContent = error.message;
    } finally {
      starting = false;
      clearTimeout(waiting);
      patience.remove();
    }
  }

  function chosenOptions() {
    const options = { ...drafted(), players: lineup.length };
    for (const field of game.options) if (!offered(field)) delete options[field.name];
    return options;
  }

  /** Show which rule set the options are, and their rules in words or why they are impossible. */
  async function followRules() {
    const [options, sets] = [chosenOptions(), /** @type {RuleSets} */ (ruleSets.get(game))];
    const use = (name) => Object.assign(drafted(), sets.optionsOf(name));
    const inForce = game.rule_sets.length > 0 && sets.follow(options);
    const field = { name: "rules", title: "Which rules", choices: sets.choices };
    fill(named, inForce && pickSet(field, inForce, use));
    const question = JSON.stringify([game.name, options]);
    if (question === asked) return;
    asked = question;
    const answer = await preview(game.name, options);
    if (question !== asked) return;
    problem.textContent = answer.refused ?? "";
    const words = answer.refused ? el("p", {}, "These rules cannot be played.") : ruleBook(answer);
    fill(book, el("h2", {}, "The rules in force"), words);
  }

  /** @param {Sitter[]} sitters */
  function begin(sitters) {
    const options = chosenOptions();
    ruleSets.get(game)?.keep(options);
    const people = sitters
      .filter(isPerson)
      .map((each) => ({ ...each, name: each.name.trim() || "You" }));
    const keys = sitters.map((each) => (isPerson(each) ? null : agentFor(each, game, setup)));
    const party = setup.party?.id;
    attempt(() => go.newGame({ game: game.name, options, lineup: keys, people, party }));
  }

  function openRecord(input) {
    const [file] = input.files;
    attempt(() => {
      const limit = setup.limits.record;
      if (file.size > limit)
        throw new Refusal(
          `That file is larger than the limit of ${limit.toLocaleString("en")} bytes.`,
        );
      return go.replay(file);
    }).finally(() => (input.value = ""));
  }

  function pick(group, value, checked, onpick, ...content) {
    const input = el("input", {
      type: "radio",
      name: group,
      checked,
      "data-key": `${group} ${value}`,
      onchange: changing(onpick),
    });
    return el("label.pick", {}, input, content);
  }

  function tickBox(key, title, help, checked, onchange) {
    const input = el("input", {
      type: "checkbox",
      checked,
      "data-key": key,
      onchange: changing((box) => onchange(box.checked)),
    });
    return el(
      "label.rule",
      {},
      input,
      el("span", {}, el("b", {}, title), " ", el("small", {}, help)),
    );
  }

  /** @param {Offer} each */
  function gamePick(each) {
    const cover = el(
      "span.cover",
      {},
      coverOf(each).cards.map((card) => cardArt(card)),
    );
    return pick(
      "game",
      each.name,
      each === game,
      () => (refit(lineup, game, each, setup), (game = each)),
      cover,
      el("b", {}, each.title),
    );
  }

  /** @param {Field} field */
  function ruleSet(field, options) {
    const all = field.choices.map((choice) => choice.name);
    const on = options[field.name];
    const set = (names) => (options[field.name] = names);
    const boxes = field.choices.map(({ name, title, help }) =>
      tickBox(name, title, help, on.includes(name), (ticked) =>
        set(ticked ? [...on, name] : on.filter((each) => each !== name)),
      ),
    );
    const everything = tickBox("all", "All of them", "", on.length === all.length, (ticked) =>
      set(ticked ? all : []),
    );
    return el("fieldset", {}, el("legend", {}, field.title), everything, boxes);
  }

  function pickSet({ name: group, title, choices, cards = {} }, value, set) {
    const picks = choices.map(({ name, title }) =>
      pick(
        group,
        name,
        value === name,
        () => set(name),
        name in cards && cardArt(cards[name]),
        title,
      ),
    );
    return el("fieldset", {}, el("legend", {}, title), el("div.picks", {}, picks));
  }

  /** @param {Field} field */
  function optionField(field) {
    const options = drafted();
    const value = options[field.name];
    const set = (to) => (options[field.name] = to);
    const { picks: allPicks, editors = {} } = coverOf(game);
    const [picks, editor] = [allPicks?.[field.name], editors[field.name]];
    if (field.name in editors) {
      const content = editor?.(options, game, () => (keep(), draw()));
      return content && el("fieldset", {}, el("legend", {}, field.title), content);
    }
    if (picks || field.kind === "str") return pickSet({ ...field, ...picks }, value, set);
    if (field.kind === "set") return ruleSet(field, options);
    if (field.kind === "bool") return tickBox(field.name, field.title, field.help, value, set);
    const oninput = ({ target }) =>
      set(target.value === "" ? game.defaults[field.name] : Number(target.value));
    const input = el("input", {
      type: "number",
      min: field.low,
      max: field.high,
      value,
      "data-key": field.name,
      oninput,
    });
    return el(
      "label.rule",
      {},
      input,
      el("span", {}, el("b", {}, field.title), " ", el("small", {}, field.help)),
    );
  }

  function draw() {
    const options = drafted();
    const watch = () =>
      element.reportValidity() &&
      begin(lineup.map((each) => (isPerson(each) ? setup.default_agent : each)));
    const file = el("input", {
      type: "file",
      accept: ".json,application/json",
      hidden: true,
      onchange: (event) => openRecord(event.target),
    });
    const aside = coverOf(game).aside?.(options);
    fill(
      element,
      el("h1", {}, "cardnight"),
      winsLine(Object.entries(setup.party?.wins ?? {})),
      unfinished,
      el("div.games", { role: "radiogroup", "aria-label": "Game" }, setup.games.map(gamePick)),
      el(
        "div.columns",
        {},
        playersPaper(lineup, game, setup, changing),
        el(
          "section.paper.rules",
          {},
          el("h2", {}, "Rules"),
          named,
          game.options.filter(offered).map(optionField),
          aside && el("p.aside", {}, aside),
        ),
        book,
      ),
      el(
        "div.go",
        {},
        problem,
        button("Play", () => {}, { type: "submit", picture: "play", kind: "gold" }),
        button("Watch", watch, { picture: "eye" }),
        button("Open…", () => file.click(), { "aria-label": "Open a saved game" }),
        file,
      ),
    );
    followRules();
  }

  draw();
  return { element, open: () => (document.title = "cardnight"), resume: go.start };
}
