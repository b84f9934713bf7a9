// A recording's timeline: its motion, its marked actions, the selection and the playhead.

import { RULER_HEIGHT, drawChip, drawMotion, drawRuler, indexAt } from "./charts.js";
import { TEXT, labelColour } from "./colours.js";
import { clamp, surface } from "./dom.js";

/** A recording that would be drawn smaller than this is shown a part at a time. */
const PIXELS_A_SECOND = 30;
const [MARGIN, CHIP_TOP, CHIP_HEIGHT, DRAG_PIXELS] = [16, 8, 24, 4];

export class Track {
  #canvas;
  #player;
  #from = 0;
  #scale = 1;

  /** `marks` gives the `spans` and the `selection`, and is told of a new one by `select`. */
  constructor(canvas, player, marks) {
    [this.#canvas, this.#player, this.marks] = [canvas, player, marks];
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.onpointerdown = (down) => {
      const anchor = this.#timeAt(down);
      let dragging = false;
      player.seek(anchor);
      canvas.setPointerCapture(down.pointerId);
      canvas.onpointermove = (move) => {
        const time = this.#timeAt(move);
        dragging ||= Math.abs(move.offsetX - down.offsetX) > DRAG_PIXELS;
        if (!dragging) return;
        marks.select(Math.min(anchor, time), Math.max(anchor, time));
        player.seek(time);
      };
      canvas.onlostpointercapture = () => {
        canvas.onpointermove = null;
        if (dragging) marks.selected();
      };
    };
  }

  draw() {
    if (!this.#canvas.clientWidth) return;
    const sheet = surface(this.#canvas);
    const { pen, width, height } = sheet;
    const { frames, time, duration } = this.#player;
    if (!duration) return;
    const seconds = this.#follow(width - 2 * MARGIN);
    const x = (time) => MARGIN + (time - this.#from) * this.#scale;
    const [from, to, base] = [this.#from - 1, this.#from + seconds + 1, height - RULER_HEIGHT];
    drawRuler(sheet, x, Math.max(from, 0), Math.min(to, duration));
    drawMotion(pen, frames.slice(indexAt(frames, from), indexAt(frames, to) + 1), x, base, base - CHIP_TOP - CHIP_HEIGHT);
    for (const { start, end, label } of this.marks.spans().filter(({ start, end }) => start < to && end > from)) {
      const wide = Math.max(x(end) - x(start), 3);
      pen.fillStyle = `${labelColour(label)}22`;
      pen.fillRect(x(start), CHIP_TOP + CHIP_HEIGHT / 2, wide, base - CHIP_TOP - CHIP_HEIGHT / 2);
      drawChip(pen, label, labelColour(label), [x(start), CHIP_TOP, wide, CHIP_HEIGHT]);
    }
    const [start, end] = this.marks.selection();
    pen.fillStyle = `${TEXT}26`;
    pen.fillRect(x(start), 0, Math.max(x(Number.isNaN(end) ? time : end) - x(start), 2), base);
    pen.fillStyle = TEXT;
    pen.fillRect(x(time) - 1, 0, 2, height);
  }

  /** Keeps the playhead in view, and returns the seconds that are. */
  #follow(pixels) {
    const { time, duration } = this.#player;
    this.#scale = Math.max(pixels / duration, PIXELS_A_SECOND);
    const seconds = pixels / this.#scale;
    const from = clamp(this.#from, time - 0.92 * seconds, time - 0.08 * seconds);
    this.#from = clamp(from, 0, duration - seconds);
    return seconds;
  }

  #timeAt({ offsetX }) {
    return clamp(this.#from + (offsetX - MARGIN) / this.#scale, 0, this.#player.duration);
  }
}
