// The buttons of a game in progress: beside the felt, on the curtain, and under a result.

import { post } from "../server/api.js";
import { icon } from "../art/cards.js";
import { button, el, iconButton, remembered, update } from "../dom.js";
import { personButton } from "../felt/tile.js";
import { joinButton } from "./join.js";

/** @import { Felt } from "../felt/felt.js" */
/** @import { View } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

const LATE_TAP_MS = 800;

export class Buttons {
  #heldBack = 0;
  #pausedGame = remembered("paused");
  tool = el("div");

  /**
   * @param {Felt} felt @param {Go} go
   * @param {{move(move: string, seat?: number): void, hint(): void, hide(): void,
   *   pause(): void, seats(): void, again(): void}} on
   */
  constructor(felt, go, on) {
    this.felt = felt;
    this.go = go;
    this.on = on;
  }

  /** Whether a game of agents alone has been paused. That lasts through a reload. */
  get paused() {
    return this.#pausedGame === this.felt.table.id;
  }

  /** Buttons that take the cards' place unasked are not the question until they have been seen. */
  holdBack() {
    clearTimeout(this.#heldBack);
    this.#heldBack = setTimeout(() => ((this.#heldBack = 0), this.show()), LATE_TAP_MS);
  }

  show(view = this.felt.view) {
    const { felt } = this;
    const { here } = felt.table;
    update(felt.actions, here.length ? this.#moves(view) : this.#watching(view));
    update(felt.afterwards, view.result && this.#afterRound(view));
    update(felt.curtain, this.#onCurtain(view));
    update(this.tool, here.length > 0 && this.#tool(view));
  }

  /** @param {View} view */
  #tool({ me, may_take_back }) {
    const { seats, here } = this.felt.table;
    if (here.length > 1)
      return iconButton("Hide my cards", "hide", this.on.hide, { disabled: me === null });
    const takeBack = () => this.on.move("take back");
    const isAlone = seats.filter((seat) => !seat.agent).length === 1;
    return isAlone && iconButton("Take back", "undo", takeBack, { disabled: !may_take_back });
  }

  /** @param {View} view */
  #onCurtain({ dealing }) {
    const { seats, curtain, catchers } = this.felt.table;
    const disabled = this.#heldBack > 0 || dealing;
    const person = (seat, label, press) =>
      personButton(seats[seat], label, press, { kind: "gold", disabled });
    if (catchers.length > 0)
      return catchers.map((seat) =>
        person(seat, seats[seat].name, () => this.on.move("catch", seat)),
      );
    const begin = () => this.on.move("begin turn");
    if (curtain === null) return null;
    const pointer = el("span.pointing", {}, icon("down"));
    return [pointer, person(curtain, `I am ${seats[curtain].name}: show my cards`, begin)];
  }

  showNotice() {
    const { fault, unsaved, host } = this.felt.table;
    const cures = [
      button("Try again", () => this.on.move("go on")),
      button("Change agent", this.on.seats),
    ];
    update(
      this.felt.notice,
      fault && el("p", {}, `The game has stopped. ${fault}`),
      fault && host && cures,
      unsaved && el("p", {}, `${unsaved} You can play on.`),
    );
  }

  /** The buttons stay when the round ends, so a late tap hits nothing else. @param {View} view */
  #moves(view) {
    const { id, seats, here } = this.felt.table;
    const comeBack = () => post(`games/${id}/seats/${here[0]}/agent`, { agent: null });
    if (here.length === 1 && seats[here[0]].next_agent && !view.may_skip)
      return button("I am back: let me play", comeBack);
    const buttons = this.felt.game
      .actions(view)
      .filter((action) => action !== false)
      .map(({ label, move, disabled, ...look }) => {
        const all = { "data-move": move, disabled: disabled || Boolean(view.result), ...look };
        return button(label, () => this.on.move(move), all);
      });
    const hint = { picture: "hint", "data-move": "hint", disabled: !view.choices?.length };
    const skip = () => this.on.move("skip to the end");
    return [
      ...buttons,
      view.may_skip
        ? button("Skip to the end", skip, { picture: "skip" })
        : button("Hint", this.on.hint, hint),
    ];
  }

  /** A guest who sits a game out may take any seat that is free. @param {View} view */
  #watching(view) {
    const { table } = this.felt;
    if (table.seats.every((seat) => seat.agent !== null)) return table.host && this.#pausing(view);
    const isOffered = (seat) => !table.host && seat.device === "free";
    return table.seats.map((seat, number) => isOffered(seat) && joinButton(table, number, this.go));
  }

  /** @param {View} view */
  #pausing({ result }) {
    const toggle = () => {
      remembered("paused", (this.#pausedGame = this.paused ? "" : this.felt.table.id));
      this.on.pause();
      this.show();
    };
    const [label, picture] = this.paused ? ["Go on", "play"] : ["Pause", "pause"];
    const step = { picture: "forward", repeats: true, disabled: !this.paused || Boolean(result) };
    return [
      button(label, toggle, { picture, "data-key": "pause" }),
      button("One move", () => this.on.move("go on"), step),
    ];
  }

  /** @param {View} view */
  #afterRound({ waiting }) {
    const { felt, go } = this;
    const { host } = felt.table;
    const press = (label, picture, onclick, kind) =>
      button(label, onclick, { picture, kind, disabled: this.#heldBack > 0 });
    const review = press("Review", "eye", () => go.review(felt.table, felt.view.round, 0));
    if (waiting === "next_round")
      return [press("Next round", "play", () => this.on.move("next round"), "gold"), review];
    return [
      host && press("Play again", "again", this.on.again, "gold"),
      host && press("Change game", "home", go.start),
      review,
    ];
  }
}
