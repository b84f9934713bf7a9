// The Label view: marking the actions in an uncut recording.

import { call } from "./api.js";
import { labelColour } from "./colours.js";
import { $, el, fileName, setText, shortcuts } from "./dom.js";
import { suggestLabels } from "./library.js";
import { ask, attempt, notify } from "./notices.js";
import { Player } from "./player.js";
import { Track } from "./track.js";

const FRAME = 1 / 30;
const fields = $("mark-form").elements;
/** The open recording as the server described it, with its `name`, and its `spans` as they were last saved. */
let [recording, spans] = [null, []];

const player = new Player(() => track.draw());
const track = new Track($("track"), player, {
  spans: () => spans,
  selection: () => [fields.start.valueAsNumber, fields.end.valueAsNumber],
  select: (start, end) => ([fields.start.value, fields.end.value] = [start.toFixed(2), end.toFixed(2)]),
  selected: askForLabel,
});

/** The replayed recording is named by its whole path, if it is outside the data folder. */
const title = (name) => (/^([\\/]|\w:\\)/.test(name) ? `${fileName(name)} (being replayed)` : name);
const isUnsaved = () => recording !== null && JSON.stringify(spans) !== JSON.stringify(recording.spans);

export const enter = attempt(async () => {
  const { folder, recordings } = await call("library/list");
  const names = [...new Set([...recordings, recording].filter(Boolean).map(({ name }) => name))];
  $("label-none").hidden = names.length > 0;
  setText($("label-folder"), folder);
  $("recording").replaceChildren(...names.map((value) => el("option", { value }, title(value))));
  if (recording) $("recording").value = recording.name;
  else if (names.length) await open(names[0]);
});

async function open(name) {
  const isChosen = () => $("recording").value === name;
  show(null);
  setText($("loading"), "Opening…");
  try {
    const opened = { name, ...(await call("recording/open", { name })) };
    if (isChosen()) await show(opened);
  } catch (error) {
    if (!isChosen()) return;
    setText($("loading"), "");
    $("label-problem").hidden = false;
    setText($("label-problem").lastChild, error.message);
  }
}

function show(opened) {
  [recording, spans] = [opened, structuredClone(opened?.spans ?? [])];
  $("label-problem").hidden = true;
  $("mark-form").inert = !opened;
  fields.start.value = fields.end.value = "";
  setText($("labels-file"), opened?.file ?? "");
  listSpans();
  return player.load(opened);
}

function listSpans() {
  spans.sort((one, other) => one.start - other.start);
  $("spans").replaceChildren(...spans.map(spanRow));
  changed();
}

function changed() {
  $("save-labels").disabled = !isUnsaved() && recording?.version !== null; // No action at all is worth saving too.
  setText($("unsaved"), isUnsaved() ? "Not saved" : "");
  suggestLabels(spans.map(({ label }) => label));
  track.draw();
}

/** The span with its label in its one spelling. Throws if it cannot be saved. */
async function checked({ start, end, label }) {
  if (!(start >= 0 && start < end && start < recording.duration)) {
    throw new Error("An action must start within the recording, and end after its start.");
  }
  return { start, end, label: await call("label/check", { text: label }) };
}

function spanRow(span) {
  const input = (key, ariaLabel, type) => {
    const box = el("input", { type, ariaLabel, step: "any", value: span[key] });
    box.onchange = attempt(async () => {
      try {
        Object.assign(span, await checked({ ...span, [key]: type === "number" ? box.valueAsNumber : box.value }));
      } finally {
        box.value = span[key];
        row.style.setProperty("--colour", labelColour(span.label));
        changed();
      }
    });
    return box;
  };
  const remove = () => {
    spans.splice(spans.indexOf(span), 1);
    row.nextElementSibling?.lastChild.focus();
    row.remove();
    changed();
  };
  const row = el(
    "li",
    { colour: labelColour(span.label) },
    el("button", { ariaLabel: "Go there", title: "Go there", onclick: () => player.seek(span.start) }, el("span.dot")),
    input("label", "Label", "text"),
    input("start", "Start", "number"),
    input("end", "End", "number"),
    el("button", { ariaLabel: "Remove", title: "Remove", onclick: remove }, "×"),
  );
  return row;
}

function mark(field) {
  field.value = player.time.toFixed(2);
  track.draw();
}

function askForLabel() {
  fields.label.focus();
  fields.label.select();
}

async function save(replace = false) {
  const [saving, sent] = [recording, structuredClone(spans)];
  const rows = sent.map(({ start, end, label }) => [start, end, label]);
  const result = await call("recording/save", { name: saving.name, spans: rows, version: saving.version, replace });
  if (result.question) {
    const text = `${result.question} The new file has only the actions listed here. The old one is kept as a copy.`;
    return (await ask("Replace the label file?", text, "Replace")) && save(true);
  }
  Object.assign(saving, { spans: sent, version: result.version });
  changed();
  notify(`Saved ${fileName(saving.file)}.${result.backup ? ` The old one is now ${result.backup}.` : ""}`);
}

$("mark-form").oninput = () => track.draw();
$("mark-form").onsubmit = attempt(async () => {
  spans.push(await checked({ start: fields.start.valueAsNumber, end: fields.end.valueAsNumber, label: fields.label.value }));
  fields.start.value = fields.end.value = "";
  $("label-position").focus({ preventScroll: true });
  listSpans();
}, $("mark-problem"));
$("save-labels").onclick = attempt(() => save());
$("recording").onchange = async ({ target }) => {
  if (!isUnsaved() || (await ask("Leave without saving?", "The changes to this recording's labels are lost.", "Leave"))) {
    return open(target.value);
  }
  target.value = recording.name;
};
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
shortcuts($("view-label"), {
  " ": () => player.toggle(),
  arrowleft: ({ shiftKey }) => player.seek(player.time - (shiftKey ? 1 : FRAME)),
  arrowright: ({ shiftKey }) => player.seek(player.time + (shiftKey ? 1 : FRAME)),
  i: () => mark(fields.start),
  o: () => {
    mark(fields.end);
    askForLabel();
  },
});
