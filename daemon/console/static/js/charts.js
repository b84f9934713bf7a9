// What the timelines share. `x` turns seconds into pixels, and a sheet is the result of `surface`.

import { CARD, LINE, ON_BRIGHT, QUIET } from "./colours.js";
import { FONT, seconds } from "./dom.js";

export const RULER_HEIGHT = 24;
/** A chip below this many pixels has no room for a letter. */
const NARROW = 14;
const STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000];

/** Lines from `from` to `to` seconds, with each one's time along the bottom. */
export function drawRuler({ pen, height }, x, from, to) {
  const step = STEPS.find((length) => x(length) - x(0) > 70) ?? STEPS.at(-1);
  pen.save();
  pen.font = `11px ${FONT}`;
  for (let count = Math.floor(from / step); count * step <= to; count++) {
    pen.fillStyle = LINE;
    pen.fillRect(Math.round(x(count * step)), 0, 1, height - 6);
    pen.fillStyle = QUIET;
    pen.fillText(seconds(count * step, step < 1 ? 1 : 0), x(count * step) + 5, height - RULER_HEIGHT / 2);
  }
  pen.restore();
}

/** A coloured box with as much of its text as fits, from `edge` on. One that is not `filled` is an outline. */
export function drawChip(pen, text, colour, [left, top, width, height], { filled = true, edge = 0 } = {}) {
  if (width < NARROW) {
    pen.fillStyle = colour;
    return pen.fillRect(left, top, width, height);
  }
  pen.save();
  pen.beginPath();
  pen.roundRect(left, top, width, height, 5);
  [pen.fillStyle, pen.strokeStyle] = filled ? [colour, CARD] : [CARD, colour];
  pen.fill();
  pen.stroke();
  pen.clip();
  pen.fillStyle = filled ? ON_BRIGHT : colour;
  pen.fillText(text, Math.max(left, edge) + 7, top + height / 2 + 0.5);
  pen.restore();
}

/** The names of lanes, each { name, colour, level }, over whatever is left of `gutter` pixels. */
export function drawLaneNames({ pen, height }, lanes, gutter) {
  pen.fillStyle = CARD;
  pen.fillRect(0, 0, gutter, height);
  for (const { name, colour, level } of lanes) {
    pen.fillStyle = colour;
    pen.fillText(name, 16, level, gutter - 22);
  }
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
