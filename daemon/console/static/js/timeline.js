// The live timeline: a lane for each person, moving to the left.

import { RULER_HEIGHT, drawChip, drawRuler } from "./charts.js";
import { TEXT, personColour } from "./colours.js";
import { surface } from "./dom.js";

const PIXELS_A_SECOND = 40;
const [MARGIN, LANE_GAP, CHIP_HEIGHT, MAX_LANES] = [16, 4, 26, 6];

export function drawTimeline(canvas, events, now, people) {
  const sheet = surface(canvas);
  const { pen, width, height } = sheet;
  const x = (time) => width - MARGIN - (now - time) * PIXELS_A_SECOND;
  const from = now - width / PIXELS_A_SECOND;
  drawRuler(sheet, (offset) => x(now + offset), from - now, -1, (offset) => `−${-offset} s`);

  const shown = events.filter(({ time }) => time >= from);
  const present = people.filter(({ scores }) => scores).map(({ id }) => id);
  const ids = [...new Set([...present, ...shown.map(({ person }) => person)])].slice(0, MAX_LANES);
  const lane = (height - RULER_HEIGHT) / ids.length;
  const tall = Math.min(lane - LANE_GAP, CHIP_HEIGHT);
  ids.sort((one, other) => one - other).forEach((id, index) => {
    const [level, own] = [(index + 0.5) * lane, shown.filter(({ person }) => person === id)];
    pen.fillStyle = `${personColour(id)}55`;
    for (const [start, end] of stays(own, from, now)) pen.fillRect(x(start), level - 1, x(end) - x(start), 2);
    for (const { label, start, time } of own.filter(({ type }) => type === "action")) {
      const wide = Math.max(x(time) - x(start), pen.measureText(label).width + 14);
      drawChip(pen, label, personColour(id), [x(time) - wide, level - tall / 2, wide, tall]);
    }
  });
  pen.fillStyle = TEXT;
  pen.fillRect(x(now), 0, 1.5, height - 6);
}

/** When one person was there, between `from` and `now`. */
function stays(events, from, now) {
  const changes = events.filter(({ type }) => type === "person");
  const times = [...(changes[0]?.event === "enter" ? [] : [from]), ...changes.map(({ time }) => time)];
  return times.flatMap((time, index) => (index % 2 ? [] : [[time, times[index + 1] ?? now]]));
}
