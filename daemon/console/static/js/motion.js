// How much each person moves over time.

import { indexAt } from "./charts.js";

/** Speeds are measured over this many frames, and not across a longer gap than this many seconds. */
const [REACH, GAP] = [4, 1.1];
/** For someone without a skeleton: the metres of motion that a change of all their pixels stands for. */
const SILHOUETTE = 1;

/** Notes the frames from the index `first` on in `cast`, a map from each person to their `colour` and `curve`. */
export function measure(frames, cast = new Map(), first = 0) {
  for (let index = first; index < frames.length; index++) {
    const [before, last, frame] = [REACH, 1, 0].map((back) => frames[Math.max(index - back, 0)]);
    for (const { id, colour, joints, changed = 0 } of frame.people) {
      if (!cast.has(id)) cast.set(id, { colour, curve: [] });
      const earlier = before.people.find((person) => person.id === id)?.joints;
      const [since, metres] =
        joints && earlier ? [before.time, farthest(earlier, joints)] : [last.time, SILHOUETTE * changed];
      const { curve } = cast.get(id);
      const time = Math.max((since + frame.time) / 2, curve.at(-1)?.time ?? 0);
      curve.push({ time, speed: metres && metres / (frame.time - since) });
    }
  }
  return cast;
}

/** The metres that the fastest joint has moved. */
function farthest(before, after) {
  let most = 0;
  for (let at = 0; at < after.length; at += 3) {
    most = Math.max(
      most,
      Math.hypot(after[at] - before[at], after[at + 1] - before[at + 1], after[at + 2] - before[at + 2]),
    );
  }
  return most / 1000;
}

/** A curve between two times, filled, standing on the row `base`. A pixel shows the fastest of its moments. */
export function drawMotion(pen, curve, x, [from, to], base, height) {
  if (!curve.length) return;
  const [first, last] = [indexAt(curve, from), Math.min(indexAt(curve, to) + 1, curve.length - 1)];
  pen.beginPath();
  pen.moveTo(x(curve[first].time), base);
  for (let [index, most] = [first, 0]; index <= last; index++) {
    const [{ time, speed }, next] = [curve[index], curve[Math.min(index + 1, last)]];
    most = Math.max(most, speed);
    if (index < last && Math.floor(x(next.time)) === Math.floor(x(time))) continue;
    pen.lineTo(x(time), base - 1 - (height - 1) * Math.tanh(most / 2.5));
    if (index === last || next.time - time > GAP) for (const edge of [time, next.time]) pen.lineTo(x(edge), base);
    most = 0;
  }
  pen.fillStyle = "#7da5d266";
  pen.fill();
}
