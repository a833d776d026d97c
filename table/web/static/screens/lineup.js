// The start screen's players: who sits in each seat.

import { portrait } from "../art/animals.js";
import { button, counted, el, menu } from "../dom.js";
import { tickBox } from "./fields.js";

/** @import { Child } from "../dom.js" */
/** @import { Form, ListedAgent, Seat } from "../server/replies.js" */
/** @import { Editing } from "./start.js" */

const PLACES = { "person here": false, "person elsewhere": true };

/** @type {(label: string, agents: ListedAgent[], chosen: unknown, first: Child[], onchange: (event: any) => unknown) => HTMLElement} */
export function agentMenu(label, agents, chosen, first, onchange) {
  /** @param {ListedAgent} agent */
  const option = ({ label, level }) =>
    el(
      "option",
      { value: label, selected: label === chosen },
      level ? `${level} (${label})` : label,
    );
  const own = agents.filter((agent) => agent.own);
  const options = [
    ...first,
    ...agents.filter((agent) => !agent.own).map(option),
    own.length > 0 && el("optgroup", { label: "Your own agents" }, own.map(option)),
  ];
  return menu(label, options, onchange);
}

/** @type {(editing: Editing, number: number) => boolean} */
export function isAgent({ draft, form }, number) {
  const wish = draft.seats[number];
  return Boolean("agent" in wish ? wish.agent : form.seats[number].agent);
}

/** @type {(editing: Editing, agent: string) => void} */
export const setOpponents = (editing, agent) =>
  editing.draft.seats.forEach((wish, number) => isAgent(editing, number) && (wish.agent = agent));

/** Who plays, in a few words. @param {Seat[]} seats */
export function lineupWords(seats) {
  const people = seats.filter((seat) => !seat.agent);
  const names = people.map(({ name, stand_in }) => (stand_in ? `a stand-in for ${name}` : name));
  const agents = seats.length - people.length;
  const opponents = agents > 0 ? [counted(agents, "computer player")] : [];
  return new Intl.ListFormat("en-GB").format([...names, ...opponents]);
}

/** The fields under Players. @param {Editing} editing */
export function playerFields(editing) {
  const { draft, form, on } = editing;
  const agents = form.seats.flatMap((seat) => seat.agent ?? []);
  const isAlone = form.seats.length - agents.length === 1;

  /** @param {Form["seats"][0]} seat @param {number} number */
  function seatRow(seat, number) {
    const wish = (changes) => Object.assign(draft.seats[number], changes);
    const choose = ({ value }) =>
      wish(value in PLACES ? { agent: null, elsewhere: PLACES[value] } : { agent: value });
    const far = form.lan ? "Person on another device" : "Another device (needs --lan)";
    const playing = seat.agent ?? seat.stand_in;
    const places = Object.entries(PLACES).map(([value, elsewhere]) => {
      const state = {
        selected: !playing && seat.elsewhere === elsewhere,
        disabled: elsewhere && !form.lan,
      };
      return el("option", { value, ...state }, elsewhere ? far : "Person at this screen");
    });
    const name = el("input", {
      "aria-label": isAlone ? "Your name" : `Name of player ${number + 1}`,
      "data-key": `name ${number}`,
      autocomplete: "off",
      placeholder: isAlone ? "Your name" : seat.name,
      value: draft.seats[number].name ?? seat.typed,
      oninput: on(({ value }) => wish({ name: value })),
    });
    const renames = on(({ checked }) => wish({ renames: checked }));
    const same = `This is still ${seat.was}`;
    return el(
      "li",
      {},
      el("span.portrait", {}, portrait(seat, number)),
      agentMenu(`Seat ${number + 1}`, form.agents, playing, places, on(choose)),
      !seat.agent && name,
      seat.was ? tickBox(`was ${number}`, same, "", draft.seats[number].renames, renames) : null,
      seat.stand_in && el("small", {}, `${seat.stand_in} stands in for ${seat.name}.`),
      seat.agent && trainedOn(seat.agent, number),
    );
  }

  /** What a network was trained on, and the offer to play by that. */
  function trainedOn(label, number) {
    const trained = form.agents.find((agent) => agent.label === label)?.trained;
    if (!trained) return null;
    const { options, words } = trained;
    const isSame = (name) => JSON.stringify(options[name]) === JSON.stringify(form.in_force[name]);
    const use = () => {
      Object.assign(draft.options[draft.game], structuredClone(options));
      draft.players = options.players;
    };
    const look = { "data-key": `rules of ${label} ${number}` };
    const offer = !Object.keys(options).every(isSame) && button("Play by its rules", on(use), look);
    return el("small", {}, `Trained on ${words} `, offer);
  }

  const step = (sign, label, disabled, by) =>
    button(
      sign,
      on(() => (draft.players += by)),
      { "aria-label": label, disabled, kind: "round", repeats: true },
    );
  const everyone = on(({ value }) => setOpponents(editing, value));
  const same = new Set(agents).size === 1 ? agents[0] : null;
  const mixed = same === null && el("option", { selected: true, disabled: true }, "Mixed");
  const size = form.seats.length;
  return el(
    "section",
    {},
    el(
      "div.count",
      {},
      step("−", "Fewer players", size <= form.players.low, -1),
      el("output", {}, `${size} players`),
      step("+", "More players", size >= form.players.high, 1),
    ),
    el("ol.lineup", {}, form.seats.map(seatRow)),
    agents.length > 1 &&
      el(
        "label.named",
        {},
        el("b", {}, "All opponents"),
        agentMenu("All opponents", form.agents, same, [mixed], everyone),
      ),
  );
}
