// The Live view.

import { call, latestOnly } from "../api.js";
import { $, fileName, seconds, setText, showPaused } from "../dom.js";
import { on, state } from "../feed.js";
import { condition, modelTitle } from "../header.js";
import { shortcuts } from "../input.js";
import { attempt } from "../notices.js";
import { Stage } from "../stage.js";
import { keepLatestMistake } from "./events.js";
import { showScores } from "./scores.js";
import { drawTimeline } from "./timeline.js";

const view = $("view-live");
const stage = new Stage($("live-stage"));
const slider = $("replay-position");
/** The slider follows the replay again this long after the user has last moved it. */
const SCRUB_MS = 700;
let scrubbed = -Infinity;

export function enter() {
  showScene(state);
}

function showScene({ events, facts, silent }) {
  if (view.hidden) return;
  const scene = silent ? null : state.scene;
  stage.show(scene);
  showScores($("people"), scene);
  drawTimeline($("timeline"), events, scene);
  if (!facts?.duration) return;
  const position = state.scene?.position ?? 0;
  slider.max = facts.duration;
  if (performance.now() - scrubbed > SCRUB_MS && !facts.seeking) slider.value = position;
  setText($("replay-clock"), `${seconds(position)} / ${seconds(facts.duration)}`);
}

function showCondition({ facts, status, silent }) {
  const { name, advice } = condition(state);
  const [title, text] = $("live-empty").children;
  $("live-empty").hidden = !advice;
  setText(title, name);
  setText(text, advice ?? "");
  setText($("source"), advice || !facts ? "" : sourceName(status, facts));
  setText($("live-model"), facts ? modelTitle(facts.model) : "");
  $("transport").hidden = !(status && facts?.duration) || silent;
  showPaused($("replay-play"), Boolean(facts?.paused));
}

function sourceName(status, facts) {
  if (status.source === "simulated") return "Simulated performer, not a sensor";
  if (status.source === "fallback") return "No sensor: playing the fallback recording";
  return status.source === "replay" ? fileName(facts.source) : facts.source;
}

const togglePause = attempt(() => state.facts?.duration && call("replay/pause", { paused: !state.facts.paused }));
const seek = latestOnly((seconds) => call("replay/seek", { seconds }));

on("scene events facts silent", showScene);
on("connected silent status facts", showCondition);
new ResizeObserver(() => showScene(state)).observe(view);
$("replay-play").onclick = togglePause;
slider.oninput = attempt(() => {
  scrubbed = performance.now();
  return seek(slider.valueAsNumber);
});
shortcuts(view, { " ": togglePause, w: keepLatestMistake });
