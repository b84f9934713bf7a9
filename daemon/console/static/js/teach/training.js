// Training: its progress and its advice.

import { call } from "../api.js";
import { $, bar, el, fileName, setText } from "../dom.js";
import { on } from "../feed.js";
import { attempt } from "../notices.js";
import { inTurn } from "./models.js";

const [stage, percent] = [el("span"), el("span.aside")];
const stop = el("button.link", { onclick: attempt(() => call("training/stop")) }, "Stop training");
/** It stays the same element, so that a click on it survives the progress that is drawn meanwhile. */
const progress = el("p.progress", {}, stage, percent, stop);

/** A path as a shell takes it. */
const quoted = (path) => (/^[\w/\\:.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

function outcome({ state, percent, error, model }, inUse) {
  if (state === "running") return [bar(percent / 100)];
  if (state === "failed") return [el("p.problem", {}, error)];
  if (state === "stopped") return [el("p.hint", {}, "Training was stopped. The model is unchanged.")];
  if (!inUse) return [];
  const flag = el("code", {}, `--model ${quoted(model)}`);
  return [
    el("p.done", {}, "The new model is in use."),
    el("p.hint", {}, "It stays so after a restart. Without the console, add ", flag),
  ];
}

function showProgress(training) {
  const running = training?.state === "running";
  $("train").hidden = running;
  if (!running) return progress.remove();
  setText(stage, `${training.stage}…`);
  setText(percent, `${training.percent}%`);
  if (!progress.isConnected) $("training").prepend(progress);
}

let shown;

on("training facts", ({ training, facts }) => {
  const inUse = Boolean(training) && facts?.model === fileName(training.model);
  if (shown?.training === training && shown.inUse === inUse) return; // Or selected text would not stay so.
  shown = { training, inUse };
  showProgress(training);
  for (const child of [...$("training").children]) if (child !== progress) child.remove();
  const advice = training?.advice.map((remark) => el("p.advice", {}, remark));
  if (training) $("training").append(...outcome(training, inUse), ...advice);
});

$("train").onclick = attempt(() => inTurn(() => call("training/start")));
