// Training: its progress, its advice, and which model is in use.

import { call } from "./api.js";
import { $, bar, el, setText } from "./dom.js";
import { on } from "./feed.js";
import { modelName } from "./header.js";
import { attempt } from "./notices.js";

/** A path as a shell takes it. */
const quoted = (path) => (/^[\w/\\:.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

function outcome({ state, stage, percent, error, model }, inUse) {
  if (state === "running") {
    return [el("p.progress", {}, el("span", {}, `${stage}…`), el("span.aside", {}, `${percent}%`)), bar(percent / 100)];
  }
  if (state === "failed") return [el("p.problem", {}, error)];
  if (state === "stopped") return [el("p.hint", {}, "Training was stopped. The model is unchanged.")];
  if (!inUse) return [];
  return [
    el("p.done", {}, "The new model is in use."),
    el("p.hint", {}, "It knows only the gestures above. To start with it next time, add ", el("code", {}, `--model ${quoted(model)}`)),
  ];
}

let shown;

on("training facts", ({ training, facts }) => {
  const inUse = Boolean(training) && facts?.model === training.model;
  setText($("teach-model"), modelName(facts));
  $("restore").hidden = !facts?.taught;
  $("train").hidden = training?.state === "running";
  $("stop-training").hidden = !$("train").hidden;
  if (shown?.training === training && shown.inUse === inUse) return; // Or selected text would not stay so.
  shown = { training, inUse };
  const advice = training?.advice.map((remark) => el("p.advice", {}, remark));
  $("training").replaceChildren(...(training ? [...outcome(training, inUse), ...advice] : []));
});

$("train").onclick = attempt(() => call("training/start"));
$("stop-training").onclick = attempt(() => call("training/stop"));
$("restore").onclick = attempt(() => call("model/restore"));
