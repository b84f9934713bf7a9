// The countdown, which fills the window and beeps, for someone who stands across the room.

import { call } from "../api.js";
import { $, setText } from "../dom.js";
import { on, state } from "../feed.js";
import { condition } from "../header.js";
import { attempt } from "../notices.js";
import { Stage } from "../stage.js";

const dialog = $("countdown");
const stage = new Stage($("countdown-stage"));
let [audio, lastCue] = [null, null];

/** Browsers allow sound only after a click or a key. */
export function prepareCountdown() {
  audio ??= new AudioContext();
}

function beep(hertz, seconds) {
  if (!audio) return;
  const [tone, volume] = [new OscillatorNode(audio, { frequency: hertz }), new GainNode(audio)];
  volume.gain.setValueAtTime(0.2, audio.currentTime).linearRampToValueAtTime(0, audio.currentTime + seconds);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + seconds);
}

function remark({ capture, scene }) {
  const { name, advice } = condition(state);
  if (advice || state.facts?.paused) return name;
  if (scene && !scene.people.some(({ joints }) => joints)) return "Step into view";
  return capture.remark && `${capture.remark} Once more.`;
}

on("capture", ({ capture }) => {
  if (!capture?.running) return dialog.close();
  if (!dialog.open) dialog.showModal();
  const { label, number, takes, left } = capture;
  setText($("countdown-title"), `${label} · take ${number} of ${takes}`);
  setText($("countdown-cue"), left === 0 ? "Go" : `${left ?? ""}`);
  dialog.classList.toggle("go", left === 0);
  if (left !== null && left !== lastCue) beep(left ? 520 : 1040, left ? 0.12 : 0.4);
  lastCue = left;
});

on("capture scene silent status", ({ capture, scene }) => {
  if (!capture?.running) return;
  stage.show(scene);
  setText($("countdown-remark"), remark(state));
});

dialog.oncancel = $("countdown-stop").onclick = attempt(() => call("takes/stop"));
