// The list of a recording's marked actions, which follows the playhead.

import { labelColour } from "../colours.js";
import { $, el, setText } from "../dom.js";
import { releaseFocus } from "../input.js";

/** What a box or a choice holds, as a span has it. An empty number is null. */
export function valueOf(control) {
  if (control.type === "text") return control.value.trim();
  return control.value === "" ? null : Number(control.value);
}

/** Lets a choice offer these people by `name`, and "" for nobody in particular. */
export function offerPeople(choice, ids, name) {
  const values = ["", ...ids.map(String)];
  if (values.join() === [...choice.options].map(({ value }) => value).join()) return;
  const chosen = choice.value;
  choice.replaceChildren(...values.map((value) => el("option", { value }, name(value))));
  choice.value = values.includes(chosen) ? chosen : "";
}

export class SpanList {
  #list = $("spans");
  #rows = new Map();
  #current = null;
  #editor;

  /** `editor` has the `player` and the `labels`. */
  constructor(editor) {
    this.#editor = editor;
    this.#list.addEventListener(
      "keydown",
      ({ key, target }) => key === "Enter" && target.matches("input") && releaseFocus($("view-label")),
    );
  }

  /** Rows stay as long as their spans do, so that the focus and what is being typed stay too. */
  show() {
    const { labels, player } = this.#editor;
    const [kept, people] = [new Set(labels.spans), labels.people(player.cast)];
    for (const [span, { element }] of this.#rows) {
      if (kept.has(span)) continue;
      this.#rows.delete(span);
      element.remove();
    }
    let next = this.#list.firstChild;
    for (const span of labels.spans) {
      if (!this.#rows.has(span)) this.#rows.set(span, this.#row(span));
      const { element, show } = this.#rows.get(span);
      if (element === next) next = next.nextSibling;
      else this.#list.insertBefore(element, next);
      show(labels.problems.get(span) ?? "", people);
    }
    this.follow();
  }

  /** Marks the action at the playhead, and keeps it or the nearest in sight. */
  follow() {
    const { labels, player } = this.#editor;
    const away = ({ start, end }) => Math.max(start - player.time, player.time - end, 0);
    const nearest = labels.spans.reduce((best, span) => (away(span) <= away(best) ? span : best), labels.spans[0]);
    const row = this.#rows.get(nearest)?.element;
    if (row !== this.#current) {
      this.#current?.removeAttribute("aria-current");
      if (row && !this.#list.contains(document.activeElement)) this.#scrollTo(row);
    }
    if ((this.#current = row)) row.ariaCurrent = away(nearest) === 0;
  }

  focus(span) {
    this.#rows.get(span)?.element.querySelector("input").focus();
  }

  /** Only the list scrolls, and never the page around it. */
  #scrollTo(row) {
    const [box, frame] = [row, this.#list].map((element) => element.getBoundingClientRect());
    if (box.top < frame.top || box.bottom > frame.bottom)
      this.#list.scrollTop += box.top - frame.top - frame.height / 3;
  }

  #row(span) {
    const { labels, player } = this.#editor;
    const controls = {
      label: el("input.plain", { type: "text", ariaLabel: "Label" }),
      person: el("select.plain", { ariaLabel: "Person", title: "Person" }),
      start: el("input.plain", { type: "number", step: "any", ariaLabel: "Start" }),
      end: el("input.plain", { type: "number", step: "any", ariaLabel: "End" }),
    };
    for (const [key, control] of Object.entries(controls)) {
      let typing = false;
      control.onblur = () => (typing = false);
      control.oninput = () => {
        labels.change(span, { [key]: valueOf(control) }, { continued: typing });
        typing = true;
      };
    }
    const button = (title, onclick, content) => el("button", { ariaLabel: title, title, onclick }, content);
    const problem = el("p.problem");
    const go = button("Go there", () => player.seek(span.start ?? 0), el("span.dot"));
    const element = el(
      "li",
      {},
      go,
      ...Object.values(controls),
      button("Remove", () => labels.remove(span), "×"),
      problem,
    );
    let shown;
    const show = (complaint, people) => {
      if (shown === (shown = JSON.stringify([span, complaint, people, document.activeElement === controls.label])))
        return;
      offerPeople(controls.person, people, (id) => id || "–");
      controls.person.hidden = people.length < 2 && typeof span.person !== "string";
      for (const [key, control] of Object.entries(controls))
        if (valueOf(control) !== span[key]) control.value = span[key] ?? "";
      if (document.activeElement !== controls.label) element.style.setProperty("--colour", labelColour(span.label));
      setText(problem, complaint);
    };
    return { element, show };
  }
}
