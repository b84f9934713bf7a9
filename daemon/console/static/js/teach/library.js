// The saved examples: playing, moving, removing and restoring them, and renaming their gestures.

import { call, latestOnly } from "../api.js";
import { QUIET, labelColour } from "../colours.js";
import { $, el, fileName, plural, setText } from "../dom.js";
import { on, state } from "../feed.js";
import { ask, attempt } from "../notices.js";
import { undoable } from "../undo.js";
import { Clip } from "./clip.js";

const opened = new Set();
let [own, listed] = [[], ""];

export const refreshLibrary = attempt(
  latestOnly(async () => {
    const contents = await call("library/list");
    if (listed === (listed = JSON.stringify(contents))) return; // Or a click under way would lose its button.
    const { folders, gestures, recordings, removed } = contents;
    const rows = [
      ...gestures.map(gestureRow),
      ...recordings.filter(({ labelled, replayed }) => labelled || !replayed).map(recordingRow),
    ];
    $("gestures").replaceChildren(...rows, ...(removed.length ? [removedRow(removed)] : []));
    $("train").disabled =
      !recordings.some(({ labelled }) => labelled) && gestures.every(({ label }) => label === "background");
    setText($("folder"), folders.join(" and "));
    own = gestures.map(({ label }) => label);
    suggestLabels([]);
  }),
);

/** Offers these labels in the text boxes, with those of the saved examples and of the model. */
export function suggestLabels(labels) {
  const all = new Set([...labels, ...own, ...(state.status?.labels ?? []), "background"]);
  $("known-labels").replaceChildren(...[...all].map((value) => el("option", { value })));
}

/** Makes a change to the data folder that can be undone. */
async function change(name, parameters) {
  const { step, text } = await call(`library/${name}`, parameters);
  undoable(text, () => call("library/undo", { step }));
}

/** A row that opens, and stays open when the list is drawn again. */
function group(key, [colour, name, count], ...content) {
  const summary = el(
    "summary",
    { colour },
    el("span.dot"),
    el("span.name", {}, name),
    el("span.aside", {}, plural(count, "example")),
  );
  const ontoggle = ({ target }) => (target.open ? opened.add(key) : opened.delete(key));
  return el("li", {}, el("details", { open: opened.has(key), ontoggle }, summary, el("div.examples", {}, ...content)));
}

function gestureRow({ label, examples }) {
  const actions = el(
    "div.actions",
    {},
    el("button.link", { onclick: () => rename(label) }, "Rename"),
    el("button.link", { onclick: attempt(() => change("remove", { names: examples })) }, "Remove all"),
  );
  const buttons = examples.map((name) =>
    el("button", { title: name, onclick: () => inspect(name, label) }, fileName(name)),
  );
  return group(label, [labelColour(label), label, examples.length], ...buttons, actions);
}

function removedRow(names) {
  const title = (name) => name.split("/").slice(1).join("/");
  const review = async (name) => ask(title(name), await preview(name), { Restore: () => change("restore", { name }) });
  const row = group(
    ".removed",
    [QUIET, "Removed", names.length],
    ...names.map((name) => el("button", { onclick: () => review(name) }, title(name))),
  );
  row.className = "unused";
  return row;
}

function recordingRow({ name, labelled }) {
  const remark = labelled ? "labelled recording" : "no labels: passed over";
  return el(
    labelled ? "li.stream" : "li.stream.unused",
    { title: name },
    el("span.name", {}, fileName(name)),
    el("span.aside", {}, remark),
  );
}

/** An example, playing, or else why it cannot. */
const preview = (name) =>
  call("recording/poses", { name }).then(
    (frames) =>
      frames.some(({ people }) => people.some(({ joints }) => joints))
        ? new Clip(frames).element
        : "It holds no skeleton.",
    (error) => error.message,
  );

function labelBox(value) {
  const box = el("input", { value, maxLength: 60 });
  box.setAttribute("list", "known-labels");
  return box;
}

async function inspect(name, label) {
  const box = labelBox(label);
  await ask(name, [await preview(name), el("label", {}, "Gesture that it belongs to", box)], {
    Move: () => change("move", { name, label: box.value }),
    Remove: () => change("remove", { names: [name] }),
  });
}

function rename(label) {
  const box = labelBox(label);
  ask(`Rename “${label}”`, [el("label", {}, "New name", box), "The name of another gesture merges the two."], {
    Rename: () => change("rename", { label, new: box.value }),
  });
}

on("revision", refreshLibrary);
