// A recording's timeline: a lane for each person with their motion and actions, the selection and the playhead.

import { RULER_HEIGHT, drawChip, drawLaneNames, drawRuler } from "../charts.js";
import { LINE, QUIET, TEXT, labelColour } from "../colours.js";
import { clamp, rounded, setHeight, surface } from "../dom.js";
import { drag } from "../input.js";
import { drawMotion } from "../motion.js";

const [MARGIN, GUTTER, CHIP_TOP, CHIP_HEIGHT] = [16, 92, 3, 20];
/** Lanes share this height, but none is lower than the least. With more people, only those in sight get one. */
const [LANES_HEIGHT, MIN_LANE, MAX_LANES] = [[100, 120, 150], 30, 8];
/** An edge is gripped from this many pixels within its action, or outside it. */
const [GRIP_INSIDE, GRIP_OUTSIDE] = [7, 3];
/** The fewest seconds that dragging an edge leaves of an action. */
const SHORTEST = 0.05;

export class Track {
  #canvas;
  #editor;
  #lanes = [];
  #left = MARGIN;

  /** `editor` has the `player`, the `viewport`, the `labels`, and the `form` that holds the selection. */
  constructor(canvas, editor) {
    [this.#canvas, this.#editor] = [canvas, editor];
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(canvas);
    canvas.onpointerdown = (down) => {
      if (down.button || !this.#lanes.length) return;
      const edge = this.#edgeAt(down);
      if (edge) this.#dragEdge(down, edge);
      else this.#select(down);
    };
    canvas.onpointermove = (event) =>
      event.buttons || (canvas.style.cursor = this.#edgeAt(event) ? "ew-resize" : "crosshair");
    canvas.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
  }

  draw() {
    if (!this.#canvas.clientWidth) return;
    const { player, viewport, labels, form } = this.#editor;
    const lanes = this.#layOut();
    const sheet = surface(this.#canvas);
    const { pen, width, height } = sheet;
    if (!player.duration) return;
    const x = (time) => this.#x(time);
    const [from, to] = [viewport.from - viewport.length / 8, viewport.to + viewport.length / 8];
    drawRuler(sheet, x, Math.max(from, 0), Math.min(to, player.duration));
    for (const { curve = [], top, tall } of lanes) {
      drawMotion(pen, curve, x, [from, to], top + tall, tall > 2 * CHIP_HEIGHT ? tall - CHIP_HEIGHT : tall);
      pen.fillStyle = LINE;
      pen.fillRect(0, top + tall, width, 1);
    }
    for (const span of labels.spans.filter(({ start, end }) => start < to && end > from)) {
      const [{ top, tall }, left, colour] = [this.#laneOf(span), x(span.start), labelColour(span.label)];
      const wide = Math.max(x(span.end) - left, 3);
      pen.fillStyle = `${colour}22`;
      pen.fillRect(left, top + CHIP_HEIGHT / 2, wide, tall - CHIP_HEIGHT / 2);
      drawChip(pen, span.label, colour, [left, top + CHIP_TOP, wide, CHIP_HEIGHT], { edge: this.#left - MARGIN });
    }
    const { start, end, person } = form.selection;
    const { top = 0, tall = height - RULER_HEIGHT } = lanes.find(({ id }) => id === person) ?? {};
    pen.fillStyle = `${TEXT}26`;
    if (start !== null) pen.fillRect(x(start), top, Math.max(x(end ?? player.time) - x(start), 2), tall);
    pen.fillStyle = TEXT;
    pen.fillRect(x(player.time) - 1, 0, 2, height);
    if (lanes.length > 1) drawLaneNames(sheet, lanes, GUTTER);
  }

  /** With one person there is one lane, which names nobody. Else actions that name nobody get a lane of their own. */
  #layOut() {
    const { player, viewport, labels } = this.#editor;
    const isNear = (start, end) =>
      start <= viewport.to + viewport.length / 8 && end >= viewport.from - viewport.length / 8;
    const few = player.cast.size <= MAX_LANES;
    const seen = [...player.cast]
      .filter(([, { curve }]) => few || isNear(curve[0].time, curve.at(-1).time))
      .map(([id]) => id);
    const named = labels.spans.filter(({ start, end }) => few || isNear(start, end)).map(({ person }) => person);
    const ids = labels.people(player.cast).length > 1 ? [...new Set([...seen, ...named])] : [];
    ids.sort((one, other) => (one ?? Infinity) - (other ?? Infinity));
    const lanes = ids.map((id) => ({
      id,
      name: id === null ? "Anyone" : `Person ${id}`,
      colour: QUIET,
      ...player.cast.get(id),
    }));
    if (!lanes.length) lanes.push({ id: null, curve: player.cast.get(seen[0])?.curve });
    const tall = Math.max((LANES_HEIGHT[lanes.length - 1] ?? LANES_HEIGHT.at(-1)) / lanes.length, MIN_LANE);
    setHeight(this.#canvas, Math.round(lanes.length * tall) + RULER_HEIGHT + 2);
    this.#left = lanes.length > 1 ? GUTTER + 4 : MARGIN;
    return (this.#lanes = lanes.map((lane, index) => ({
      ...lane,
      top: index * tall,
      tall,
      level: (index + 0.5) * tall,
    })));
  }

  #select(down) {
    const { player, form } = this.#editor;
    const [anchor, { id }] = [this.#timeAt(down), this.#laneAt(down)];
    player.seek(anchor);
    const move = (event) => {
      const time = this.#timeAt(event);
      form.select({ start: Math.min(anchor, time), end: Math.max(anchor, time), person: id });
      player.seek(time);
    };
    drag(down, move, (moved) => moved && form.askForLabel());
  }

  #dragEdge(down, { span, side }) {
    const { player, labels } = this.#editor;
    const offset = span[side] - this.#timeAt(down);
    const [least, most] = side === "start" ? [0, span.end - SHORTEST] : [span.start + SHORTEST, player.duration];
    let begun = false;
    player.seek(span[side]);
    drag(down, (event) => {
      const time = rounded(clamp(this.#timeAt(event) + offset, least, most));
      labels.change(span, { [side]: time }, { continued: begun });
      begun = true;
      player.seek(time);
    });
  }

  #turnWheel(event) {
    const { viewport } = this.#editor;
    const sideways = event.shiftKey
      ? event.deltaX + event.deltaY
      : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    event.preventDefault();
    if (sideways) viewport.show(viewport.from + sideways / this.#scale());
    else viewport.zoom(Math.exp(-event.deltaY / 400), this.#timeAt(event));
  }

  /** The nearest edge of an action under the pointer, if any. */
  #edgeAt(event) {
    const [lane, edges] = [this.#laneAt(event), []];
    for (const span of this.#editor.labels.spans.filter((span) => lane && this.#laneOf(span) === lane)) {
      for (const [side, inward] of [
        ["start", 1],
        ["end", -1],
      ]) {
        const within = inward * (event.offsetX - this.#x(span[side]));
        if (within >= -GRIP_OUTSIDE && within <= GRIP_INSIDE) edges.push({ span, side, miss: Math.abs(within - 1) });
      }
    }
    return edges.sort((one, other) => one.miss - other.miss)[0];
  }

  #laneOf = ({ person }) => this.#lanes.find(({ id }) => id === person) ?? this.#lanes[0];
  #laneAt = ({ offsetY }) => this.#lanes.findLast(({ top }) => top <= offsetY) ?? this.#lanes[0];
  #scale = () => (this.#canvas.clientWidth - this.#left - MARGIN) / this.#editor.viewport.length;
  #x = (time) => this.#left + (time - this.#editor.viewport.from) * this.#scale();

  /** It stays within what is shown, so that a drag never moves the timeline under the pointer. */
  #timeAt({ offsetX }) {
    const { from, to } = this.#editor.viewport;
    return clamp(from + (offsetX - this.#left) / this.#scale(), from, to);
  }
}
