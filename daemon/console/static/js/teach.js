// The Teach view: recording takes. Reviewing and training have modules of their own.

import { call } from "./api.js";
import { prepareCountdown } from "./countdown.js";
import { $, setText } from "./dom.js";
import "./drafts.js";
import { on, state } from "./feed.js";
import { condition } from "./header.js";
import { refreshLibrary } from "./library.js";
import { attempt } from "./notices.js";
import { Stage } from "./stage.js";
import "./training.js";

const stage = new Stage($("teach-stage"));
const form = $("record-form");

export function enter() {
  stage.show(state.scene);
  if (state.connected) refreshLibrary();
}

on("scene", ({ scene }) => stage.show(scene));
on("connected status facts", ({ facts }) => {
  const { name, advice } = condition(state);
  $("record").disabled = Boolean(advice);
  setText($("record"), advice ? name : facts?.paused ? "Play and record takes" : "Record takes");
});
on("capture", ({ capture }) => {
  if (capture?.remark && !capture.running) setText($("record-problem"), `Recording stopped. ${capture.remark}`);
});

form.onsubmit = attempt(async () => {
  const { label, takes, countdown } = form.elements;
  prepareCountdown();
  await call("takes/record", { label: label.value, takes: takes.valueAsNumber, countdown: countdown.valueAsNumber });
  if (state.facts?.paused) await call("replay/pause", { paused: false });
}, $("record-problem"));
