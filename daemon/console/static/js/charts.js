// What the timelines share. `x` turns seconds into pixels, and a sheet is the result of `surface`.

import { LINE, ON_BRIGHT, QUIET } from "./colours.js";
import { FONT, clock } from "./dom.js";

export const RULER_HEIGHT = 24;

/** Lines from `from` to `to` seconds, with each one's `name` along the bottom. */
export function drawRuler({ pen, height }, x, from, to, name = (time) => clock(time, 0)) {
  const step = [1, 2, 5, 10, 30].find((seconds) => x(seconds) - x(0) > 70) ?? 60;
  pen.save();
  pen.font = `11px ${FONT}`;
  for (let time = Math.floor(from / step) * step; time <= to; time += step) {
    pen.fillStyle = LINE;
    pen.fillRect(Math.round(x(time)), 0, 1, height - 6);
    pen.fillStyle = QUIET;
    pen.fillText(name(time), x(time) + 5, height - RULER_HEIGHT / 2);
  }
  pen.restore();
}

/** A coloured box with as much of its text as fits. */
export function drawChip(pen, text, colour, [left, top, width, height]) {
  pen.save();
  pen.beginPath();
  pen.roundRect(left, top, width, height, 5);
  pen.fillStyle = colour;
  pen.fill();
  pen.clip();
  pen.fillStyle = ON_BRIGHT;
  if (height >= 12) pen.fillText(text, left + 7, top + height / 2 + 0.5);
  pen.restore();
}

/** The speed of the fastest joint in these frames, as a filled curve that stands on the row `base`. */
export function drawMotion(pen, frames, x, base, height) {
  if (!frames.length) return;
  pen.beginPath();
  pen.moveTo(x(frames[0].time), base);
  frames.forEach((frame, index) => {
    const speed = fastest(frames[Math.max(index - 2, 0)], frames[Math.min(index + 2, frames.length - 1)]);
    pen.lineTo(x(frame.time), base - height * Math.tanh(speed / 2.5));
  });
  pen.lineTo(x(frames.at(-1).time), base);
  pen.fillStyle = "#7da5d266";
  pen.fill();
}

/** In metres a second. */
function fastest(before, after) {
  let most = 0;
  for (const { id, joints } of after.people) {
    const earlier = before.people.find((person) => person.id === id)?.joints ?? joints;
    for (let at = 0; at < joints.length; at += 3) {
      const [dx, dy, dz] = [joints[at] - earlier[at], joints[at + 1] - earlier[at + 1], joints[at + 2] - earlier[at + 2]];
      most = Math.max(most, Math.hypot(dx, dy, dz));
    }
  }
  return most && most / 1000 / (after.time - before.time);
}

/** The index of the last of these frames that is not after `time`, or 0. */
export function indexAt(frames, time) {
  let [low, high] = [0, frames.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (frames[middle].time <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}
