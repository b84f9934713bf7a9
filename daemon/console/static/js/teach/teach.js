// The Teach view: recording takes. Reviewing, training and the models have modules of their own.

import { call, once } from "../api.js";
import { $, setText } from "../dom.js";
import { on, state } from "../feed.js";
import { condition } from "../header.js";
import { attempt } from "../notices.js";
import { Stage } from "../stage.js";
import { prepareCountdown } from "./countdown.js";
import "./drafts.js";
import { refreshLibrary } from "./library.js";
import { refreshModels } from "./models.js";
import "./training.js";

const stage = new Stage($("teach-stage"));
const form = $("record-form");

export function enter() {
  stage.show(state.scene);
  refresh();
}

/** Files may also come and go behind the console's back. */
function refresh() {
  if (state.connected && !$("view-teach").hidden) return Promise.all([refreshLibrary(), refreshModels()]);
}

addEventListener("focus", refresh);

on("scene", ({ scene }) => stage.show(scene));
on("connected silent status facts", ({ facts }) => {
  $("sensor-hint").hidden = Boolean(facts?.rehearses);
  $("demo-hint").hidden = !facts?.rehearses;
  const { name, advice } = condition(state);
  $("record").disabled = Boolean(advice);
  setText($("record"), advice ? name : facts?.paused ? "Play and record takes" : "Record takes");
});
on("capture", ({ capture }) => {
  if (capture?.remark && !capture.running) setText($("record-problem"), `Recording stopped. ${capture.remark}`);
});

const record = once(async () => {
  const { label, takes, countdown } = form.elements;
  prepareCountdown();
  await call("takes/record", { label: label.value, takes: takes.valueAsNumber, countdown: countdown.valueAsNumber });
  if (state.facts?.paused && !state.facts.rehearses) await call("replay/pause", { paused: false });
});
form.onsubmit = attempt(record, $("record-problem"));
