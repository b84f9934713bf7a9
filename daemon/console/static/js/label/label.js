// The Label view: marking the actions in an uncut recording.

import { call, once } from "../api.js";
import { $, el, fileName, setText } from "../dom.js";
import { releaseFocus, shortcuts } from "../input.js";
import { ask, attempt, confirm, notify } from "../notices.js";
import { suggestLabels } from "../teach/library.js";
import { forgetSteps } from "../undo.js";
import { Labels } from "./labels.js";
import { MarkForm } from "./marking.js";
import { Overview } from "./overview.js";
import { Player } from "./player.js";
import { SpanList } from "./spans.js";
import { Track } from "./track.js";
import { Viewport } from "./viewport.js";

const ZOOM = 2;
const [view, choice] = [$("view-label"), $("recording")];
/** The open recording as the server described it, with its `name`. */
let recording = null;

const labels = new Labels(showLabels);
const viewport = new Viewport(draw);
const form = new MarkForm(labels, showPending);
const player = new Player({ moved, arrived: (newPeople) => (newPeople ? showLabels() : draw()) });
const editor = { labels, viewport, form, player };
const [track, overview, list] = [
  new Track($("track"), editor),
  new Overview($("overview"), editor),
  new SpanList(editor),
];

const isUnsaved = () => labels.unsaved || (form.pending && form.selection.end !== null && form.selection.label !== "");
/** Where this tab was before a reload. */
const lastPlace = () => JSON.parse(sessionStorage.getItem("place")) ?? {};

export const enter = attempt(async () => {
  const { folders, recordings } = await call("library/list");
  if (recording && !recordings.some(({ name }) => name === recording.name)) recordings.push(recording);
  const option = ({ name, replayed }) =>
    el("option", { value: name }, replayed ? `${fileName(name)} (being replayed)` : name);
  const chosen = choice.value || lastPlace().name;
  $("label-none").hidden = recordings.length > 0;
  setText($("label-folder"), folders[0]);
  choice.replaceChildren(...recordings.map(option));
  if (recordings.some(({ name }) => name === chosen)) choice.value = chosen;
  if (!recording && recordings.length) await open(choice.value);
});

async function open(name) {
  const isChosen = () => choice.value === name;
  show(null);
  setText($("loading"), "Opening…");
  try {
    const opened = { name, ...(await call("recording/open", { name })) };
    if (!isChosen() || recording) return;
    $("depth-unit").hidden = !opened.takes_unit;
    if (opened.problem) throw new Error(opened.problem);
    show(opened, lastPlace().name === name ? lastPlace() : {});
    await player.load();
  } catch (error) {
    if (!isChosen()) return;
    setText($("loading"), "");
    if (recording) return notify(error.message, { failure: true });
    $("label-problem").hidden = false;
    setText($("label-problem").lastChild, error.message);
  }
}

function show(opened, place = {}) {
  recording = opened;
  forgetSteps(view);
  $("label-problem").hidden = true;
  $("depth-unit").hidden = !opened?.takes_unit;
  $("save-labels").disabled = !opened;
  setText($("labels-file"), opened?.file ?? "");
  setText($("labels-problem"), opened?.file_problem ?? "");
  form.clear(Boolean(opened));
  viewport.open(opened?.duration ?? 0, place);
  player.open(opened, place.time);
  labels.open(opened);
}

function draw() {
  track.draw();
  overview.draw();
}

function moved() {
  viewport.reveal(player.time);
  list.follow();
  draw();
}

function showPending() {
  setText($("unsaved"), isUnsaved() ? "Not saved" : "");
  draw();
}

function showLabels() {
  form.offer(labels.people(player.cast));
  suggestLabels(labels.spans.map(({ label }) => label));
  list.show();
  showPending();
}

const save = once(async () => {
  await form.add().catch((error) => setText($("mark-problem"), error.message));
  if (form.pending)
    throw new Error("Nothing was saved: complete the action that is being marked, or drop it with Esc.");
  const faulty = await labels.save();
  if (!faulty) return;
  list.focus(faulty);
  throw new Error("Nothing was saved: mend or remove the action that is marked in red.");
});

const mayLeave = async () =>
  !isUnsaved() || confirm("Leave without saving?", "The changes to this recording's labels are lost.", "Leave");

async function askForUnit() {
  const [name, box] = [
    choice.value,
    el("input", { type: "number", step: "any", min: 0, required: true, value: recording?.depth_scale ?? "" }),
  ];
  const content = [
    "The file does not say what its depth values mean.",
    el("label", {}, "Millimetres for each stored unit", box),
  ];
  const answers = { Open: () => call("recording/scale", { name, depth_scale: box.valueAsNumber }) };
  if ((await mayLeave()) && (await ask("Depth unit", content, answers))) await open(name);
}

const zoom = (factor) => viewport.zoom(factor, player.time);
const showAll = () => viewport.show(0, viewport.duration);

$("save-labels").onclick = attempt(save, $("labels-problem"));
$("depth-unit").onclick = askForUnit;
$("zoom-in").onclick = () => zoom(ZOOM);
$("zoom-out").onclick = () => zoom(1 / ZOOM);
$("zoom-all").onclick = showAll;
choice.onchange = async () => {
  const leaving = await mayLeave();
  releaseFocus(view);
  if (leaving) await open(choice.value);
  else choice.value = recording.name;
};
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
addEventListener("pagehide", () => {
  const { from, length } = viewport;
  if (recording)
    sessionStorage.setItem("place", JSON.stringify({ name: recording.name, time: player.time, from, length }));
});
shortcuts(view, {
  " ": () => player.toggle(),
  arrowleft: ({ shiftKey }) => (shiftKey ? player.seek(player.time - 1) : player.step(-1)),
  arrowright: ({ shiftKey }) => (shiftKey ? player.seek(player.time + 1) : player.step(1)),
  "+": () => zoom(ZOOM),
  "=": () => zoom(ZOOM),
  "-": () => zoom(1 / ZOOM),
  0: showAll,
  escape: () => form.clear(recording !== null),
  i: () => form.select({ start: player.time }),
  o: () => {
    form.select({ end: player.time });
    form.askForLabel();
  },
});
