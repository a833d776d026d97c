// The start screen's players: who sits in each seat.

import { portrait } from "../art/animals.js";
import { button, el } from "../dom.js";

/** @import { Child } from "../dom.js" */
/** @import { ListedAgent, Offer, Person, Setup } from "../server/replies.js" */
/** @typedef {string | Person} Sitter An agent's key, or a person. */

const PLACES = { "person here": false, "person elsewhere": true };

/** @param {Sitter} sitter */
export const isPerson = (sitter) => typeof sitter !== "string";
// "You" is only a placeholder, so that typing does not add to it.
export const newPerson = (name = "", elsewhere = false) => ({
  name: name === "You" ? "" : name,
  elsewhere,
});

/** @type {(label: string, agents: ListedAgent[], key: unknown, first: Child[], onchange: Function) => HTMLElement} */
export function agentMenu(label, agents, key, first, onchange) {
  /** @param {ListedAgent} agent */
  const option = (agent) =>
    el("option", { value: agent.key, selected: agent.key === key }, agent.label);
  const own = agents.filter((agent) => agent.own);
  return el(
    "select",
    { "aria-label": label, "data-key": label, onchange },
    first,
    agents.filter((agent) => !agent.own).map(option),
    own.length > 0 && el("optgroup", { label: "Your own agents" }, own.map(option)),
  );
}

/**
 * The Players section. Its handlers, which `changing` wraps, modify `lineup` in place.
 * @param {Sitter[]} lineup @param {Offer} game @param {Setup} setup
 * @param {(change: (control: any) => void) => Function} changing
 */
export function playersPaper(lineup, game, setup, changing) {
  const agents = lineup.filter((sitter) => !isPerson(sitter));
  const people = lineup.filter(isPerson);
  if (!setup.lan) for (const person of people) person.elsewhere = false;

  /** @param {Person} person @param {number} number */
  function nameField(person, number) {
    const [label, placeholder] =
      people.length > 1
        ? [`Name of player ${number + 1}`, `Player ${people.indexOf(person) + 1}`]
        : ["Your name", "Your name"];
    const oninput = ({ target }) => (person.name = target.value);
    const attributes = { "aria-label": label, "data-key": `name ${number}`, autocomplete: "off" };
    return el("input", { ...attributes, placeholder, value: person.name, oninput });
  }

  /** @param {Sitter} sitter @param {number} number */
  function seatRow(sitter, number) {
    const person = isPerson(sitter) ? sitter : null;
    const seat = ({ value }) =>
      (lineup[number] = value in PLACES ? newPerson(person?.name, PLACES[value]) : value);
    const far = setup.lan ? "Person on another device" : "Another device (needs --lan)";
    const places = Object.entries(PLACES).map(([value, elsewhere]) => {
      const state = {
        selected: person?.elsewhere === elsewhere,
        disabled: elsewhere && !setup.lan,
      };
      return el("option", { value, ...state }, elsewhere ? far : "Person at this screen");
    });
    const animal = lineup.slice(0, number).filter((each) => !isPerson(each)).length;
    const face = person ? portrait({ agent: null }, number) : portrait({ agent: sitter }, animal);
    const trained = game.agents.find((agent) => agent.key === sitter)?.trained;
    return el(
      "li",
      {},
      el("span.portrait", {}, face),
      agentMenu(`Seat ${number + 1}`, game.agents, sitter, places, changing(seat)),
      person && nameField(person, number),
      trained && el("small", {}, `Trained on ${trained}`),
    );
  }

  const step = (sign, label, disabled, change) =>
    button(sign, changing(change), { "aria-label": label, disabled, kind: "round" });
  const drop = () =>
    lineup.splice(
      lineup.findLastIndex((each) => !isPerson(each)),
      1,
    );
  const add = () => lineup.push(agents.at(-1) ?? setup.default_agent);
  const everyone = ({ value }) =>
    lineup.forEach((each, n) => isPerson(each) || (lineup[n] = value));
  const same = new Set(agents).size === 1 ? agents[0] : null;
  const mixed = same === null && el("option", { selected: true, disabled: true }, "Mixed");
  return el(
    "section.paper",
    {},
    el("h2", {}, "Players"),
    el(
      "div.count",
      {},
      step("−", "Fewer players", lineup.length <= game.players.low, drop),
      el("output", {}, `${lineup.length} players`),
      step("+", "More players", lineup.length >= game.players.high, add),
    ),
    el("ol.lineup", {}, lineup.map(seatRow)),
    agents.length > 1 &&
      el(
        "label.named",
        {},
        el("b", {}, "All opponents"),
        agentMenu("All opponents", game.agents, same, [mixed], changing(everyone)),
      ),
  );
}
