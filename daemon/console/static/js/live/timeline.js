// The live timeline: a lane for each person, moving to the left.

import { RULER_HEIGHT, drawChip, drawLaneNames, drawRuler } from "../charts.js";
import { TEXT } from "../colours.js";
import { setHeight, surface } from "../dom.js";
import { counted } from "./events.js";

const PIXELS_A_SECOND = 40;
const [MARGIN, GUTTER, LANE, CHIP_HEIGHT] = [16, 92, 28, 22];
const [MIN_LANES, MAX_LANES] = [2, 8];

/** Without a scene there is no present, and so nothing to draw before it. */
export function drawTimeline(canvas, events, scene) {
  const now = scene?.time ?? Infinity;
  const from = now - (canvas.clientWidth - GUTTER) / PIXELS_A_SECOND;
  const shown = events.filter(({ time }) => time >= from && time <= now);
  const present = scene?.people.filter(({ scores }) => scores) ?? [];
  const others = shown.toReversed().map(({ person, colour }) => ({ id: person, colour }));
  const lanes = [...present, ...others]
    .filter((lane, index, all) => all.findIndex(({ id }) => id === lane.id) === index)
    .slice(0, Math.max(MAX_LANES, present.length))
    .sort((one, other) => one.id - other.id)
    .map((lane, index) => ({ ...lane, name: `Person ${lane.id}`, level: (index + 0.5) * LANE }));

  setHeight(canvas, Math.max(lanes.length, MIN_LANES) * LANE + RULER_HEIGHT);
  const sheet = surface(canvas);
  const { pen, width, height } = sheet;
  const ago = (offset) => width - MARGIN + offset * PIXELS_A_SECOND;
  const x = (time) => ago(time - now);
  drawRuler(sheet, ago, -width / PIXELS_A_SECOND, -1);
  for (const lane of lanes) {
    const own = shown.filter(({ person }) => person === lane.id);
    pen.fillStyle = `${lane.colour}55`;
    for (const [start, end] of stays(own, from, now)) pen.fillRect(x(start), lane.level - 1, x(end) - x(start), 2);
    for (const { text, start, end, filled } of actions(own, events, lane.progress, now)) {
      const wide = Math.max(x(end) - x(start), pen.measureText(text).width + 14);
      drawChip(pen, text, lane.colour, [x(end) - wide, lane.level - CHIP_HEIGHT / 2, wide, CHIP_HEIGHT], {
        filled,
        edge: GUTTER,
      });
    }
  }
  drawLaneNames(sheet, lanes, GUTTER);
  pen.fillStyle = TEXT;
  if (scene) pen.fillRect(x(now), 0, 1.5, height - 6);
}

/** One person's actions, each from its start to its end. One that is under way and has not fired is not `filled`. */
function actions(own, events, progress, now) {
  const ends = new Map(own.filter(({ type }) => type === "progress").map(({ id, end, time }) => [id, end ?? time]));
  if (progress) ends.set(progress.id, now);
  const isShown = (event) => event.type === "action" && (ends.has(event.id) || own.includes(event));
  const fired = events.filter(isShown);
  const chips = fired.map((action) => ({
    text: counted(action),
    start: action.start,
    end: ends.get(action.id) ?? action.time,
  }));
  if (!progress || fired.some(({ id }) => id === progress.id)) return chips;
  return [...chips, { text: progress.label, start: progress.start, end: now, filled: false }];
}

/** When one person was there, between `from` and `now`. */
function stays(events, from, now) {
  const changes = events.filter(({ type }) => type === "person");
  const times = [...(changes[0]?.event === "enter" ? [] : [from]), ...changes.map(({ time }) => time)];
  return times.flatMap((time, index) => (index % 2 ? [] : [[time, times[index + 1] ?? now]]));
}
