// The saved examples.

import { call, latestOnly } from "./api.js";
import { Clip } from "./clip.js";
import { labelColour } from "./colours.js";
import { $, el, fileName, plural, setText } from "./dom.js";
import { on, state } from "./feed.js";
import { ask, attempt, notify } from "./notices.js";

const opened = new Set();
let own = [];

export const refreshLibrary = attempt(
  latestOnly(async () => {
    const { folder, gestures, recordings } = await call("library/list");
    const labelled = recordings.filter(({ labelled }) => labelled);
    $("gestures").replaceChildren(...gestures.map(gestureRow), ...labelled.map(recordingRow));
    $("train").disabled = !labelled.length && gestures.every(({ label }) => label === "background");
    setText($("folder"), folder);
    own = gestures.map(({ label }) => label);
    suggestLabels([]);
  }),
);

/** Offers these labels in the text boxes, with those of the saved examples and of the model. */
export function suggestLabels(labels) {
  const all = new Set([...labels, ...own, ...(state.status?.labels ?? []), "background"]);
  $("known-labels").replaceChildren(...[...all].map((value) => el("option", { value })));
}

function gestureRow({ label, examples }) {
  const count = el("span.aside", {}, plural(examples.length, "example"));
  const summary = el("summary", { colour: labelColour(label) }, el("span.dot"), el("span.name", {}, label), count);
  const buttons = examples.map((name) => el("button", { onclick: attempt(() => inspect(name)) }, fileName(name)));
  const ontoggle = ({ target }) => (target.open ? opened.add(label) : opened.delete(label));
  return el("li", {}, el("details", { open: opened.has(label), ontoggle }, summary, el("div.examples", {}, ...buttons)));
}

function recordingRow({ name }) {
  return el("li.stream", {}, el("span.name", {}, fileName(name)), el("span.aside", {}, "labelled recording"));
}

/** Plays an example, and offers to remove it. One that cannot be read can be removed too. */
async function inspect(name) {
  const content = await call("recording/poses", { name }).then(
    (frames) => (frames.some(({ people }) => people.length) ? new Clip(frames).element : "It holds no skeleton."),
    (error) => error.message,
  );
  if (!(await ask(name, content, "Remove", "Keep"))) return;
  await call("library/remove", { name });
  notify(`Moved ${name} to the folder .removed, which training passes over.`);
  await refreshLibrary();
}

on("revision", refreshLibrary);
