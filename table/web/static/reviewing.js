// Stepping through a finished round, or a saved game, with all hands open.

import { get } from "./api.js";
import { topBar } from "./bar.js";
import { button, el, fill, once, update } from "./dom.js";
import { Felt } from "./felt.js";
import { perform } from "./motion.js";
import { beat } from "./pace.js";

/** @import { Frame, Table } from "./replies.js" */
/** @import { Go } from "./screens.js" */

export class Reviewing {
  // The round and step on the felt, with that round's length and marks. Round 0 is none yet.
  #shown = { round: 0, step: 0, steps: 0, marks: /** @type {number[]} */ ([]), marked: false };
  #wanted;
  #running;
  #loading = false;
  #fillingIn = false;
  #timer = 0;
  #listening = new AbortController();

  /**
   * @param {Table} table
   * @param {{round: number, step: number, running: boolean}} at
   * @param {Go} go
   */
  constructor(table, { round, step, running }, go) {
    this.table = table;
    this.#wanted = { round, step };
    this.#running = running;
    this.felt = new Felt(table);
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
    this.summary = el("p.summary", { role: "status" });
    const timeline = el("div.timeline", {}, this.ticks, this.slider);
    fill(this.felt.actions, this.summary, timeline, this.buttons);
    const back = async () => (table.replay ? go.start() : go.table(await get(`games/${table.id}`)));
    const label = table.replay ? "Leave" : "Back to the game";
    const wayOut = button(label, once(back), {
      picture: table.replay ? "home" : "back",
      kind: "quiet",
      "aria-label": label,
    });
    this.element = el(
      "div.table.reviewing",
      {},
      topBar(table, wayOut, this.subtitle),
      this.felt.element,
    );
  }

  open() {
    const onkey = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (
        step &&
        this.#shown.round &&
        !event.altKey &&
        !event.target.closest("input, select, dialog")
      )
        this.#seek(this.#wanted.step + step);
    };
    addEventListener("keydown", onkey, { signal: this.#listening.signal });
    this.#load();
  }

  close() {
    this.#listening.abort();
    clearTimeout(this.#timer);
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
        const frame = await get(`games/${this.table.id}/review/${round}/${step}?so_far`);
        if (this.#listening.signal.aborted) return;
        await this.#show(frame, round);
        if (!frame.judged) this.#fillIn();
      }
    } finally {
      this.#loading = false;
    }
    this.#runOn();
    this.#showButtons();
  }

  /** @param {Frame} frame @param {number} round */
  async #show({ step, steps, marks, mark, summary, view, events }, round) {
    const follows = round === this.#shown.round && step === this.#shown.step + 1;
    this.#shown = { round, step, steps, marks, marked: Boolean(mark) };
    history.replaceState(null, "", `#review=${this.table.id}&round=${round}&step=${step}`);
    // The person is not being asked for anything here.
    const shown = { ...view, prompt: events.map((event) => event.text).join(" ") };
    if (follows) await perform(this.felt, events, shown);
    else {
      this.felt.show(shown);
      this.felt.write(events.map((event) => event.text).filter(Boolean), true);
    }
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
      marks.map((at) => el("i", { "--at": at / steps })),
    );
  }

  /** Add the coach's marks as it finds them. */
  async #fillIn() {
    if (this.#fillingIn) return;
    this.#fillingIn = true;
    try {
      for (let done = false; !done; ) {
        const { round } = this.#shown;
        const { marks, summary, judged } = await get(`games/${this.table.id}/review/${round}/marks`);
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
    this.#seek(marks.find((at) => at > step) ?? marks[0]);
  }

  #showButtons() {
    const { round, step, steps, marks } = this.#shown;
    const rounds = Array.from({ length: this.table.finished_rounds }, (_, n) =>
      el("option", { value: n + 1, selected: n + 1 === round }, `Round ${n + 1}`),
    );
    const pictured = (label, picture, onclick, more) =>
      button(label, onclick, { picture, kind: "round", "aria-label": label, ...more });
    update(
      this.buttons,
      pictured("Previous move", "back", () => this.#seek(this.#wanted.step - 1), {
        "aria-disabled": String(step === 0),
      }),
      pictured(
        this.#running ? "Pause" : "Run",
        this.#running ? "pause" : "play",
        () => this.#runOrPause(),
        { "data-key": "run" },
      ),
      pictured("Next move", "forward", () => this.#seek(this.#wanted.step + 1), {
        "aria-disabled": String(step === steps),
      }),
      button("Next mark", () => this.#seekMark(), {
        picture: "mark",
        disabled: marks.length === 0,
      }),
      rounds.length > 1 &&
        el(
          "select",
          {
            "aria-label": "Round",
            "data-key": "round",
            onchange: (event) => this.#seek(0, Number(event.target.value)),
          },
          rounds,
        ),
    );
  }
}
