// Stepping through a finished round, or a saved game, with all hands open.

import { Refusal, get, post } from "../server/api.js";
import { topBar } from "./bar.js";
import { button, el, fill, iconButton, menu, tell, update } from "../dom.js";
import { Felt } from "../felt/felt.js";
import { Following } from "../server/following.js";
import { perform } from "../felt/motion.js";
import { beat, paceControl } from "../felt/pace.js";
import { soundButton } from "../sound.js";

/** @import { Frame, Table } from "../server/replies.js" */
/** @import { Go } from "./screens.js" */

// Safari throws if the address changes more than 30 times in 10 seconds.
const ADDRESS_MS = 500;
const UNFINISHED = "The game was saved here, unfinished.";

export class Reviewing {
  // The round and step on show, with that round's length and marks. Round 0: nothing loaded yet.
  #shown = {
    round: 0,
    step: 0,
    steps: 0,
    marks: /** @type {Frame["marks"]} */ ([]),
    marked: false,
  };
  #wanted;
  #running;
  #loading = false;
  #fillingIn = false;
  #timer = 0;
  #addressing = 0;
  #listening = new AbortController();

  /**
   * @param {Table} table
   * @param {{round: number, step: number, running: boolean}} at
   * @param {Go} go
   */
  constructor(table, { round, step, running }, go) {
    this.table = table;
    this.go = go;
    this.#wanted = { round, step };
    this.#running = running;
    this.felt = new Felt(table);
    this.line = table.replay ? null : new Following(table, (now) => this.#showNews(now));
    this.subtitle = el("small");
    this.slider = el("input", {
      type: "range",
      min: 0,
      disabled: true,
      "aria-label": "Move",
      oninput: (event) => this.#seek(Number(event.target.value)),
    });
    this.ticks = el("div.ticks");
    this.buttons = el("div.row");
    this.summary = el("p.summary", { role: "status", tabindex: 0 });
    fill(this.felt.aside, this.summary);
    fill(this.felt.actions, el("div.timeline", {}, this.ticks, this.slider), this.buttons);
    const wayOut = table.replay
      ? iconButton("Leave", "home", go.start)
      : iconButton("Back to the game", "back", () => go.game(table.id));
    const tools = el("div.tools", {}, soundButton());
    const bar = topBar(table, this.subtitle, [wayOut, paceControl()]);
    this.element = el("div.table.reviewing", {}, bar, this.felt.parts, tools);
  }

  open() {
    const onkey = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || event.altKey || event.target.closest("input, dialog")) return;
      event.preventDefault();
      if (this.#shown.round) this.#seek(this.#wanted.step + step);
    };
    const { signal } = this.#listening;
    addEventListener("keydown", onkey, { signal, capture: true });
    document.addEventListener("visibilitychange", () => this.line?.rejoin(), { signal });
    this.line?.pause("paused");
    this.line?.follow();
    this.#load();
  }

  resume() {
    this.line?.rejoin();
    this.#load();
    if (this.#shown.round) this.#fillIn();
  }

  close() {
    this.line?.close();
    this.#listening.abort();
    clearTimeout(this.#timer);
    clearTimeout(this.#addressing);
  }

  /** Say so if the others have played on. @param {Table} now */
  #showNews({ id, view, here }) {
    const isMine = view.turn !== null && here.includes(view.turn);
    const news = isMine ? "It is your turn." : "The others are playing on.";
    const back = button("Go to the table", () => this.go.game(id), { kind: "gold" });
    update(this.felt.notice, !view.result && [el("p", {}, news), back]);
  }

  #seek(step, round = this.#shown.round, running = false) {
    this.#running = running;
    this.#wanted = { round, step: Math.max(0, Math.min(step, this.#shown.steps)) };
    this.#load();
  }

  /** Fetch frames until the one that is wanted is on show. */
  async #load() {
    clearTimeout(this.#timer);
    if (this.#loading) return;
    this.#loading = true;
    try {
      while (this.#wanted.round !== this.#shown.round || this.#wanted.step !== this.#shown.step) {
        const { round, step } = this.#wanted;
        const frame = await this.#frame(round, step);
        if (this.#listening.signal.aborted) return;
        if (!frame) continue;
        await this.#show(frame, round);
        if (!frame.judged) this.#fillIn();
      }
    } finally {
      this.#loading = false;
    }
    this.#runOn();
    this.#showButtons();
  }

  /** Fetch a frame. If the server has no such frame, say so, and ask for the first one instead. */
  async #frame(round, step) {
    try {
      return await get(`games/${this.table.id}/review/${round}/${step}`);
    } catch (error) {
      if (!(error instanceof Refusal) || (round === 1 && step === 0)) throw error;
      this.#wanted = { round: 1, step: 0 };
      tell("Sorry", `This game has no move ${step} in round ${round}. Here is its start.`);
    }
  }

  #showAddress() {
    const write = () => {
      const address = `#review=${this.table.id}&round=${this.#shown.round}&step=${this.#shown.step}`;
      if (address === location.hash) return void (this.#addressing = 0);
      history.replaceState(null, "", address);
      this.#addressing = setTimeout(write, ADDRESS_MS);
    };
    if (!this.#addressing) write();
  }

  /** @param {Frame} frame @param {number} round */
  async #show({ step, steps, marks, mark, summary, view, events }, round) {
    const follows = round === this.#shown.round && step === this.#shown.step + 1;
    this.#shown = { round, step, steps, marks, marked: Boolean(mark) };
    this.#showAddress();
    const { replay, finished, finished_rounds } = this.table;
    const stops = replay && !finished && round === finished_rounds && step === steps;
    const lines = [...events.map((event) => event.text), stops ? UNFINISHED : ""];
    // A review asks for no move, so the prompt says what happened instead.
    const shown = { ...view, prompt: lines.join(" ").trim(), choices: mark?.moves };
    if (follows) await perform(this.felt, events, shown);
    else this.felt.show(shown);
    this.felt.say(shown.prompt, "aloud");
    this.felt.advise(mark);
    const rounds = this.table.finished_rounds > 1 ? `Round ${round}, move` : "Move";
    this.subtitle.textContent = `${rounds} ${step} of ${steps}`;
    Object.assign(this.slider, { max: steps, disabled: false });
    if (step === this.#wanted.step) Object.assign(this.slider, { value: step });
    this.#showFindings(summary);
  }

  /** @param {string} summary */
  #showFindings(summary) {
    const { marks, steps } = this.#shown;
    if (this.summary.textContent !== summary) this.summary.textContent = summary;
    update(
      this.ticks,
      marks.map(({ step, cost }) => el(cost ? "i.costly" : "i", { "--at": step / steps })),
    );
  }

  /** Add the coach's marks as it finds them. */
  async #fillIn() {
    if (this.#fillingIn) return;
    this.#fillingIn = true;
    try {
      for (let done = false; !done;) {
        const { round } = this.#shown;
        const { marks, summary, judged } = await get(
          `games/${this.table.id}/review/${round}/marks`,
        );
        if (this.#listening.signal.aborted) return;
        if (round !== this.#shown.round) continue;
        done = judged;
        this.#shown.marks = marks;
        this.#showFindings(summary);
        this.#showButtons();
      }
    } finally {
      this.#fillingIn = false;
    }
  }

  #runOn() {
    const { round, step, steps, marked } = this.#shown;
    if (step === steps && round === this.table.finished_rounds) this.#running = false;
    if (!this.#running || this.#listening.signal.aborted) return;
    const next = () =>
      step < steps ? this.#seek(step + 1, round, true) : this.#seek(0, round + 1, true);
    this.#timer = setTimeout(next, beat() * (marked || step === steps ? 3000 : 750));
  }

  #runOrPause() {
    const { round, step, steps } = this.#shown;
    const fromStart = step === steps && !this.#running;
    this.#seek(fromStart ? 0 : this.#wanted.step, round, !this.#running);
    this.#showButtons();
  }

  #seekMark() {
    const { step, marks } = this.#shown;
    this.#seek((marks.find((mark) => mark.step > step) ?? marks[0]).step);
  }

  #showButtons() {
    const { round, step, steps, marks } = this.#shown;
    const rounds = Array.from({ length: this.table.finished_rounds }, (_, n) =>
      el("option", { value: n + 1, selected: n + 1 === round }, `Round ${n + 1}`),
    );
    const { id, replay, finished, finished_rounds, can_save } = this.table;
    const place = () => `${this.#shown.round}/${this.#shown.step}`;
    const playOn = async () => this.go.table(await post(`games/${id}/from/${place()}`));
    const isAtEnd = round === finished_rounds && step === steps && (finished || !replay);
    const [label, picture] = this.#running ? ["Pause", "pause"] : ["Run", "play"];
    const repeats = true;
    const by = (move) => () => this.#seek(this.#wanted.step + move);
    update(
      this.buttons,
      iconButton("Previous move", "back", by(-1), { repeats, disabled: step === 0 }),
      iconButton(label, picture, () => this.#runOrPause(), { "data-key": "run" }),
      iconButton("Next move", "forward", by(1), { repeats, disabled: step === steps }),
      iconButton("Next mark", "mark", () => this.#seekMark(), { repeats, disabled: !marks.length }),
      can_save && button("Play on from here", playOn, { disabled: isAtEnd }),
      rounds.length > 1 &&
        menu("Round", rounds, ({ target }) => this.#seek(0, Number(target.value))),
    );
  }
}
