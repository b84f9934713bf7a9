// The daemon's state and figures, at the top of every view.

import { $, fileName, setText } from "./dom.js";
import { on } from "./feed.js";

const CONDITIONS = {
  live: { name: "Live", tone: "good" },
  replay: { name: "Replay", tone: "good" },
  simulated: { name: "Simulated", tone: "good" },
  fallback: { name: "Fallback replay" },
  paused: { name: "Paused" },
  seeking: { name: "Seeking" },
  connecting: { name: "Connecting", advice: "Waiting for the first picture." },
  waiting: {
    name: "Waiting for a sensor",
    advice: "Plug in a Kinect and its power supply. “kinact doctor” checks the set-up.",
  },
  held: { name: "Waiting to start", advice: "The replay starts when its subscribers have joined." },
  lost: { name: "Sensor lost", tone: "bad", advice: "Check its cable and power. kinact takes it up again by itself." },
  ended: { name: "Ended", advice: "The source has no more frames." },
  silent: {
    name: "Not responding",
    tone: "bad",
    advice: "kinact is stopped or held up. This page follows when it goes on.",
  },
  offline: { name: "Offline", tone: "bad", advice: "Start kinact again with --web." },
};

/** What the daemon is doing: a `name`, and `advice` if that leaves nothing to show. */
export function condition({ connected, silent, status, facts }) {
  if (silent) return CONDITIONS.silent;
  if (!status) return connected === false ? CONDITIONS.offline : CONDITIONS.connecting;
  if (status.state === "waiting" && facts?.duration) return CONDITIONS.held;
  if (status.state !== "streaming") return CONDITIONS[status.state];
  if (facts?.seeking) return CONDITIONS.seeking;
  return facts?.paused ? CONDITIONS.paused : CONDITIONS[status.source];
}

export const modelTitle = (name) => fileName(name || "Starter model");

on("connected silent status facts", (state) => {
  const status = state.silent ? null : state.status;
  const { name, tone = "" } = condition(state);
  setText($("state"), name);
  $("state").dataset.tone = tone;
  $("offline").hidden = state.connected !== false;
  setText($("fps"), status?.fps ? `${status.fps.toFixed(0)} fps` : "–");
  setText($("latency"), status?.fps ? `${status.latency_ms.toFixed(1)} ms` : "–");
  setText($("dropped"), status ? `${status.dropped}` : "–");
  if (status) document.title = status.sensor === "kinact" ? "kinact" : `${status.sensor} · kinact`;
});
