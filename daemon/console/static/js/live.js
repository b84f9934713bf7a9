// The Live view.

import { call, latestOnly } from "./api.js";
import { personColour } from "./colours.js";
import { $, clock, el, fileName, setText, shortcuts, showPaused } from "./dom.js";
import { on, state } from "./feed.js";
import { condition, modelName } from "./header.js";
import { attempt, notify } from "./notices.js";
import { showScores } from "./scores.js";
import { Stage } from "./stage.js";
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

function showScene({ scene, events, facts, status }) {
  if (view.hidden) return;
  stage.show(scene);
  showScores($("people"), scene);
  drawTimeline($("timeline"), events, scene?.time ?? status?.time ?? events.at(-1)?.time ?? 0, scene?.people ?? []);
  if (!facts?.duration) return;
  const position = scene?.position ?? 0;
  slider.max = facts.duration;
  if (performance.now() - scrubbed > SCRUB_MS) slider.value = position;
  setText($("replay-clock"), `${clock(position)} / ${clock(facts.duration)}`);
}

function showCondition({ facts, status }) {
  const { name, advice } = condition(state);
  const [title, text] = $("live-empty").children;
  $("live-empty").hidden = !advice;
  setText(title, name);
  setText(text, advice ?? "");
  setText($("source"), advice || !facts ? "" : sourceName(status, facts));
  setText($("live-model"), modelName(facts));
  $("wrong").disabled = Boolean(advice);
  $("transport").hidden = !(status && facts?.duration);
  showPaused($("replay-play"), Boolean(facts?.paused));
}

function sourceName(status, facts) {
  if (status.source === "simulated") return "Simulated performer, not a sensor";
  if (status.source === "fallback") return "No sensor: playing the fallback recording";
  return status.source === "replay" ? fileName(facts.source) : facts.source;
}

function eventRow(event) {
  const when = el("time", {}, new Date(1000 * event.wall).toLocaleTimeString([], { hourCycle: "h23" }));
  const row = (kind, ...parts) => el(kind, { colour: personColour(event.person) }, el("span.dot"), ...parts, when);
  if (event.type === "person") {
    return row("li.person-event", `Person ${event.person} ${event.event === "enter" ? "entered" : "left"}`);
  }
  const details = [`${Math.round(100 * event.score)}%`, event.side, `person ${event.person}`];
  return row("li.action", el("span.name", {}, event.label), el("span.aside", {}, details.filter(Boolean).join(" · ")));
}

const togglePause = attempt(() => state.facts?.duration && call("replay/pause", { paused: !state.facts.paused }));
const seek = latestOnly((seconds) => call("replay/seek", { seconds }));
const keepMistake = attempt(async () => {
  const label = await call("takes/mistake");
  const what = label ? `what was taken for “${label}”` : "the last seconds";
  notify(`Kept ${what} as background. Review and save it under Teach, then train again.`);
});

on("scene events facts", showScene);
on("connected status facts", showCondition);
on("events", ({ events }) => $("events").replaceChildren(...events.toReversed().map(eventRow)));
$("replay-play").onclick = togglePause;
$("wrong").onclick = keepMistake;
slider.oninput = attempt(() => {
  scrubbed = performance.now();
  return seek(slider.valueAsNumber);
});
shortcuts(view, { " ": togglePause, w: (event) => event.repeat || keepMistake() });
