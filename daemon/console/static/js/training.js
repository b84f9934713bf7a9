// Training: its progress and its advice.

import { call } from "./api.js";
import { $, bar, el, fileName } from "./dom.js";
import { on } from "./feed.js";
import { inTurn } from "./models.js";
import { attempt } from "./notices.js";

/** It stays the same element, so that a click on it survives the progress that is drawn meanwhile. */
const progress = el("p.progress", {}, el("span"), el("span.aside"));
progress.append(el("button.link", { onclick: attempt(() => call("training/stop")) }, "Stop training"));

/** A path as a shell takes it. */
const quoted = (path) => (/^[\w/\\:.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

function outcome({ state, percent, error, model }, inUse) {
  if (state === "running") return [bar(percent / 100)];
  if (state === "failed") return [el("p.problem", {}, error)];
  if (state === "stopped") return [el("p.hint", {}, "Training was stopped. The model is unchanged.")];
  if (!inUse) return [];
  const flag = el("code", {}, `--model ${quoted(model)}`);
  return [el("p.done", {}, "The new model is in use."), el("p.hint", {}, "It stays so after a restart. Without the console, add ", flag)];
}

let shown;

on("training facts", ({ training, facts }) => {
  const [inUse, running] = [Boolean(training) && facts?.model === fileName(training.model), training?.state === "running"];
  if (shown?.training === training && shown.inUse === inUse) return; // Or selected text would not stay so.
  shown = { training, inUse };
  $("train").hidden = running;
  if (running) [progress.children[0].textContent, progress.children[1].textContent] = [`${training.stage}…`, `${training.percent}%`];
  for (const child of [...$("training").children]) if (!running || child !== progress) child.remove();
  if (running && !progress.isConnected) $("training").append(progress);
  if (training) $("training").append(...outcome(training, inUse), ...training.advice.map((remark) => el("p.advice", {}, remark)));
});

$("train").onclick = attempt(() => inTurn(() => call("training/start")));
