// The form that marks a new action. It holds the selection.

import { queue } from "../api.js";
import { $, rounded } from "../dom.js";
import { releaseFocus } from "../input.js";
import { attempt } from "../notices.js";
import { offerPeople, valueOf } from "./spans.js";

export class MarkForm {
  #form = $("mark-form");
  #fields = this.#form.elements;
  #inTurn = queue();
  /** The label stays in its box after it was added, for the next action of its kind. */
  #added = "";
  #labels;
  #changed;

  constructor(labels, changed) {
    [this.#labels, this.#changed] = [labels, changed];
    this.#form.oninput = changed;
    this.#form.onsubmit = attempt(() => this.add(), $("mark-problem"));
    this.#form.addEventListener("keydown", ({ key }) => key === "Escape" && this.clear(true));
  }

  get selection() {
    return Object.fromEntries(["start", "end", "label", "person"].map((key) => [key, valueOf(this.#fields[key])]));
  }

  /** Whether it holds something that has not been added. */
  get pending() {
    const { start, end, label } = this.selection;
    return start !== null || end !== null || (label !== "" && label !== this.#added);
  }

  /** Sets any of `start`, `end` and `person`. */
  select(values) {
    for (const [key, value] of Object.entries(values)) this.#fields[key].value = value === null ? "" : rounded(value);
    this.#changed();
  }

  askForLabel() {
    this.#fields.label.focus();
    this.#fields.label.select();
  }

  offer(people) {
    $("mark-person").hidden = people.length < 2;
    offerPeople(this.#fields.person, people.length < 2 ? [] : people, (id) => (id ? `Person ${id}` : "Anyone"));
  }

  clear(enabled) {
    this.#added = this.selection.label;
    this.#form.inert = !enabled;
    $("mark-problem").replaceChildren();
    if (this.#form.contains(document.activeElement)) releaseFocus($("view-label"));
    this.select({ start: null, end: null });
  }

  /** Adds what is pending, after what was added before. The form is free at once, and filled again on a failure. */
  add() {
    if (!this.pending) return this.#inTurn(() => {});
    const span = this.selection;
    this.clear(true);
    return this.#inTurn(() =>
      this.#labels.add(span).catch((error) => {
        this.#added = "";
        if (this.selection.start === null) this.select({ start: span.start, end: span.end });
        this.askForLabel();
        throw error;
      }),
    );
  }
}
