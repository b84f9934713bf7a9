// The labels of the open recording. Every edit takes effect at once, and can be undone.

import { call, latestOnly } from "../api.js";
import { fileName } from "../dom.js";
import { attempt, confirm, notify } from "../notices.js";
import { undoable } from "../undo.js";

export class Labels {
  /** Each has a `start`, `end`, `label` and `person`, and the cells of the user's own columns. */
  spans = [];
  /** What the server has against each span. */
  problems = new Map();
  #recording = null;
  #saved = "";
  #changed;

  constructor(changed) {
    this.#changed = changed;
  }

  get unsaved() {
    return this.#recording !== null && JSON.stringify(this.spans) !== this.#saved;
  }

  /** `recording` is as the server described it, with its `name`, or null. */
  open(recording) {
    [this.#recording, this.spans, this.problems] = [recording, recording?.spans ?? [], new Map()];
    this.#saved = JSON.stringify(this.spans);
    this.#edited();
  }

  /** The numbers of all who are in this cast or named by a label. */
  people(cast) {
    const ids = new Set([...cast.keys(), ...this.spans.map(({ person }) => person).filter(Number.isInteger)]);
    return [...ids].sort((one, other) => one - other);
  }

  /** Throws if the span could not be saved. */
  async add(span) {
    const recording = this.#recording;
    const problem = (await this.#problemsOf([...this.spans, span])).at(-1);
    if (problem || span.end === span.start) throw new Error(problem ?? "An action must end after its start.");
    if (recording !== this.#recording) return;
    this.#remember(`Added “${span.label}”`, true);
    const later = this.spans.findIndex(({ start }) => start > span.start);
    this.spans.splice(later < 0 ? this.spans.length : later, 0, span);
    this.#edited();
  }

  /** A change that is `continued` is undone with the one before it. */
  change(span, values, { continued = false } = {}) {
    if (!continued) this.#remember(`Changed “${span.label}”`, true);
    Object.assign(span, values);
    this.#edited();
  }

  remove(span) {
    if (!this.spans.includes(span)) return;
    this.#remember(`Removed “${span.label}”`, false);
    this.spans = this.spans.filter((other) => other !== span);
    this.#edited();
  }

  /** Writes the file, unless a span has a problem, which is then returned. */
  async save(replace = false) {
    const [recording, spans, sent] = [this.#recording, [...this.spans], JSON.stringify(this.spans)];
    const { name, version, duration, columns } = recording;
    const result = await call("recording/save", { name, version, duration, columns, replace, spans });
    if ("faulty" in result) return spans[result.faulty];
    if (result.question) {
      const agreed = await confirm(
        "Replace the label file?",
        `${result.question} The old one is kept as a copy.`,
        "Replace",
      );
      return agreed && recording === this.#recording ? this.save(true) : null;
    }
    recording.version = result.version;
    if (recording === this.#recording) this.#saved = sent;
    this.#changed();
    const remarks = [
      result.backup && `The old one is now ${result.backup}.`,
      result.faults && "What is marked in red stays as it was.",
    ];
    notify([`Saved ${fileName(recording.file)}.`, ...remarks.filter(Boolean)].join(" "));
  }

  #remember(text, quiet) {
    const before = this.spans.map((span) => [span, { ...span }]);
    const revert = () => {
      this.spans = before.map(([span, values]) => Object.assign(span, values));
      this.#edited();
    };
    undoable(text, revert, { quiet });
  }

  #edited() {
    this.#changed();
    if (this.#recording) this.#check();
  }

  #problemsOf = (spans) => call("recording/check", { spans, duration: this.#recording?.duration ?? 0 });

  #check = attempt(
    latestOnly(async () => {
      const spans = [...this.spans];
      const problems = await this.#problemsOf(spans);
      this.problems = new Map(spans.map((span, index) => [span, problems[index]]));
      this.#changed();
    }),
  );
}
