// The start screen. Its options, limits and agents all come from the server.

import { Refusal } from "./api.js";
import { portrait } from "./art/animals.js";
import { cardArt } from "./art/cards.js";
import { button, el, fill } from "./dom.js";
import { GAMES } from "./games/list.js";

/** @import { Chosen, Field, Guest, Offer, Setup } from "./replies.js" */
/** @import { Go } from "./screens.js" */

const PERSON = "";
const PATIENCE_MS = 800; // Only the first run, which compiles the games, takes this long.

// The server may offer a game that the page has no file for yet.
/** @param {Offer} game */
const coverOf = (game) => GAMES[game.name]?.start ?? { cards: [null] };

/** @type {(game: Offer, setup: Setup, chosen: Chosen) => Pick<Chosen, "options" | "lineup">} */
function formFor(game, setup, chosen) {
  if (chosen.game === game.name)
    return structuredClone({ options: chosen.options, lineup: chosen.lineup });
  const others = Array(game.defaults.players - 1).fill(setup.default_agent);
  return { options: structuredClone(game.defaults), lineup: [null, ...others] };
}

const withPerson = (lineup) => (lineup.includes(null) ? lineup : [null, ...lineup.slice(1)]);

/** @param {Setup} setup @param {Chosen} chosen @param {Go} go */
export function startScreen(setup, chosen, go) {
  const forms = Object.fromEntries(
    setup.games.map((game) => [game.name, formFor(game, setup, chosen)]),
  );
  let game = setup.games.find((each) => each.name === chosen.game) ?? setup.games[0];
  let name = chosen.name;
  let starting = false;
  const onsubmit = (event) => (event.preventDefault(), begin(withPerson(form().lineup)));
  const element = /** @type {HTMLFormElement} */ (el("form.start", { onsubmit }));
  const problem = el("p.problem", { role: "alert" });

  const form = () => forms[game.name];
  /** @param {Field} field */
  const offered = ({ needs }) => !needs || form().options[needs.option] === needs.value;
  const changing = (change) => (event) => {
    change(event.target);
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

  function begin(lineup) {
    const options = { ...form().options, players: lineup.length };
    for (const field of game.options) if (!offered(field)) delete options[field.name];
    attempt(() => go.newGame({ game: game.name, options, lineup, name: name.trim() || "You" }));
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
      () => (game = each),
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
    const { options } = form();
    const value = options[field.name];
    const set = (to) => (options[field.name] = to);
    const picks = coverOf(game).picks?.[field.name];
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

  function agentMenu(label, value, firstOption, onchoose) {
    /** @param {Guest} agent */
    const option = (agent) =>
      el("option", { value: agent.key, selected: agent.key === value }, agent.label);
    const own = game.agents.filter((agent) => agent.own);
    return el(
      "select",
      {
        "aria-label": label,
        "data-key": label,
        onchange: changing((menu) => onchoose(menu.value)),
      },
      firstOption,
      game.agents.filter((agent) => !agent.own).map(option),
      own.length > 0 && el("optgroup", { label: "Your own agents" }, own.map(option)),
    );
  }

  function seatRow(key, number, lineup) {
    const seat = (to) => {
      const person = lineup.indexOf(null);
      if (to === PERSON && person >= 0) lineup[person] = lineup[number];
      lineup[number] = to === PERSON ? null : to;
    };
    const animal = lineup.slice(0, number).filter((each) => each !== null).length;
    const you = el("option", { value: PERSON, selected: key === null }, "You");
    const trained = game.agents.find((agent) => agent.key === key)?.trained;
    return el(
      "li",
      {},
      el("span.portrait", {}, portrait({ agent: key }, animal)),
      agentMenu(`Seat ${number + 1}`, key, you, seat),
      trained && el("small", {}, `Trained on ${trained}`),
    );
  }

  function players() {
    const { lineup } = form();
    const agents = lineup.filter((key) => key !== null);
    const step = (sign, label, disabled, change) =>
      button(sign, changing(change), { "aria-label": label, disabled, kind: "round" });
    const dropAgent = () =>
      lineup.splice(
        lineup.findLastIndex((key) => key !== null),
        1,
      );
    const everyone = (to) => lineup.forEach((key, number) => key === null || (lineup[number] = to));
    const same = new Set(agents).size === 1 ? agents[0] : null;
    const mixed = same === null && el("option", { selected: true, disabled: true }, "Mixed");
    const naming = {
      value: name,
      maxlength: setup.limits.name,
      autocomplete: "off",
      oninput: (event) => (name = event.target.value),
    };
    return el(
      "section.paper",
      {},
      el("h2", {}, "Players"),
      el(
        "div.count",
        {},
        step("−", "Fewer players", lineup.length <= game.players.low, dropAgent),
        el("output", {}, `${lineup.length} players`),
        step("+", "More players", lineup.length >= game.players.high, () =>
          lineup.push(agents[agents.length - 1]),
        ),
      ),
      el("ol.lineup", {}, lineup.map(seatRow)),
      agents.length > 1 &&
        el(
          "label.named",
          {},
          el("b", {}, "All opponents"),
          agentMenu("All opponents", same, mixed, everyone),
        ),
      el("label.named", {}, el("b", {}, "Your name"), el("input", naming)),
    );
  }

  function draw() {
    // A run may have been deleted since the last game.
    const known = (key) => key === null || game.agents.some((agent) => agent.key === key);
    form().lineup = form().lineup.map((key) => (known(key) ? key : setup.default_agent));
    const { lineup, options } = form();
    const watch = () =>
      element.reportValidity() && begin(lineup.map((key) => key ?? setup.default_agent));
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
      el("div.games", { role: "radiogroup", "aria-label": "Game" }, setup.games.map(gamePick)),
      el(
        "div.columns",
        {},
        players(),
        el(
          "section.paper.rules",
          {},
          el("h2", {}, "Rules"),
          game.options.filter(offered).map(optionField),
          aside && el("p.aside", {}, aside),
        ),
        el(
          "section.paper",
          {},
          el("h2", {}, "How to play"),
          el(
            "ul.lines",
            {},
            game.how_to_play.map((line) => el("li", {}, line)),
          ),
        ),
      ),
      el(
        "div.go",
        {},
        problem,
        button("Play", () => {}, { type: "submit", picture: "play", kind: "gold" }),
        button("Watch", watch, { picture: "eye" }),
        button("Replay…", () => file.click(), { "aria-label": "Replay a saved game" }),
        file,
      ),
    );
  }

  draw();
  return { element, open: () => (document.title = "cardnight") };
}
