// The start screen's players: who sits in each seat.

import { portrait } from "../art/animals.js";
import { button, counted, el, menu } from "../dom.js";

/** @import { Child } from "../dom.js" */
/** @import { Chosen, ListedAgent, Offer, Person, Setup } from "../server/replies.js" */
/** @typedef {string | Person} Sitter An agent's key, or a person. */

const PLACES = { "person here": false, "person elsewhere": true };

/** @param {Sitter} sitter */
export const isPerson = (sitter) => typeof sitter !== "string";
// "You" is only a placeholder, so that typing does not add to it.
export const newPerson = (name = "", elsewhere = false) => ({
  name: name === "You" ? "" : name,
  elsewhere,
});

/** @param {Chosen} chosen @returns {Sitter[]} */
export function lineupOf(chosen) {
  const people = chosen.people.map((each) => ({
    ...each,
    ...newPerson(each.name, each.elsewhere),
  }));
  return chosen.lineup.map((key) => key ?? people.shift() ?? newPerson());
}

/**
 * The agent that takes a seat in this game: the one chosen or, failing that, one as hard.
 * @param {string} key @param {Offer} game @param {Setup} setup
 */
export function agentFor(key, game, setup) {
  if (game.agents.some((each) => each.key === key)) return key;
  const level = setup.games.flatMap((each) => each.agents).find((each) => each.key === key)?.level;
  const alike = game.agents.find((each) => level && each.level === level);
  return game.levels[level ?? ""] ?? alike?.key ?? game.fair_agent;
}

/**
 * Add or remove agents, as a change of game needs. One person gets the usual number of opponents.
 * @param {Sitter[]} lineup @param {Offer} from @param {Offer} to
 */
export function refit(lineup, from, to) {
  const isUsual = lineup.length === from.defaults.players && lineup.filter(isPerson).length === 1;
  const size = isUsual ? to.defaults.players : Math.min(lineup.length, to.players.high);
  while (lineup.length < size) addSeat(lineup, to);
  while (lineup.length > size && !lineup.every(isPerson)) dropSeat(lineup);
}

const isAgent = (sitter) => !isPerson(sitter);
const addSeat = (lineup, game) => lineup.push(lineup.findLast(isAgent) ?? game.fair_agent);
const dropSeat = (lineup) => lineup.splice(lineup.findLastIndex(isAgent), 1);

/** @type {(label: string, agents: ListedAgent[], key: unknown, first: Child[], onchange: (event: any) => unknown) => HTMLElement} */
export function agentMenu(label, agents, key, first, onchange) {
  /** @param {ListedAgent} agent */
  const option = (agent) =>
    el("option", { value: agent.key, selected: agent.key === key }, agent.label);
  const own = agents.filter((agent) => agent.own);
  const options = [
    ...first,
    ...agents.filter((agent) => !agent.own).map(option),
    own.length > 0 && el("optgroup", { label: "Your own agents" }, own.map(option)),
  ];
  return menu(label, options, onchange);
}

/** @param {Sitter[]} lineup @param {string} key */
export const setOpponents = (lineup, key) =>
  lineup.forEach((each, n) => isPerson(each) || (lineup[n] = key));

/** Who plays, in a few words. @param {Sitter[]} lineup */
export function lineupWords(lineup) {
  const [people, agents] = [lineup.filter(isPerson), lineup.filter(isAgent)];
  const unnamed = (n) => (people.length > 1 ? `Player ${n + 1}` : "You");
  const names = people.map((person, n) => person.name.trim() || unnamed(n));
  const opponents = agents.length > 0 ? [counted(agents.length, "computer player")] : [];
  return new Intl.ListFormat("en-GB").format([...names, ...opponents]);
}

/**
 * The fields under Players. Their handlers, which `changing` wraps, modify `lineup` in place.
 * @param {Sitter[]} lineup @param {Offer} game @param {Setup} setup
 * @param {(change: (control: any) => void) => (event: any) => void} changing
 */
export function playerFields(lineup, game, setup, changing) {
  const seated = lineup.map((each) => (isPerson(each) ? each : agentFor(each, game, setup)));
  const agents = seated.filter(isAgent);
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
      (lineup[number] =
        value in PLACES ? { name: "", ...person, elsewhere: PLACES[value] } : value);
    const far = setup.lan ? "Person on another device" : "Another device (needs --lan)";
    const places = Object.entries(PLACES).map(([value, elsewhere]) => {
      const state = {
        selected: person?.elsewhere === elsewhere,
        disabled: elsewhere && !setup.lan,
      };
      return el("option", { value, ...state }, elsewhere ? far : "Person at this screen");
    });
    const animal = lineup.slice(0, number).filter(isAgent).length;
    const face = portrait({ agent: person ? null : sitter, face: person?.face ?? number }, animal);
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
    button(sign, changing(change), { "aria-label": label, disabled, kind: "round", repeats: true });
  const [drop, add] = [() => dropSeat(lineup), () => addSeat(lineup, game)];
  const everyone = ({ value }) => setOpponents(lineup, value);
  const same = new Set(agents).size === 1 ? agents[0] : null;
  const mixed = same === null && el("option", { selected: true, disabled: true }, "Mixed");
  return el(
    "section",
    {},
    el(
      "div.count",
      {},
      step("−", "Fewer players", lineup.length <= game.players.low, drop),
      el("output", {}, `${lineup.length} players`),
      step("+", "More players", lineup.length >= game.players.high, add),
    ),
    el("ol.lineup", {}, seated.map(seatRow)),
    agents.length > 1 &&
      el(
        "label.named",
        {},
        el("b", {}, "All opponents"),
        agentMenu("All opponents", game.agents, same, [mixed], changing(everyone)),
      ),
  );
}
