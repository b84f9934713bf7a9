// The whole recording in one strip. Dragging on it pans the timeline.

import { TEXT, labelColour } from "../colours.js";
import { surface } from "../dom.js";
import { drag } from "../input.js";
import { drawMotion } from "../motion.js";

const MARGIN = 16;

export class Overview {
  #canvas;
  #editor;
  /** The curves, which are slow to draw for hours of recording, and what they were drawn for. */
  #curves = { key: "", canvas: null };

  /** `editor` has the `player`, the `viewport` and the `labels`. */
  constructor(canvas, editor) {
    [this.#canvas, this.#editor] = [canvas, editor];
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.onpointerdown = (down) => {
      const { viewport } = editor;
      const timeAt = ({ offsetX }) => ((offsetX - MARGIN) / (canvas.clientWidth - 2 * MARGIN)) * viewport.duration;
      const inside = timeAt(down) >= viewport.from && timeAt(down) <= viewport.to;
      const grip = inside ? timeAt(down) - viewport.from : viewport.length / 2;
      const pan = (event) => viewport.show(timeAt(event) - grip);
      pan(down);
      drag(down, pan);
    };
  }

  draw() {
    if (!this.#canvas.clientWidth) return;
    const { pen, width, height } = surface(this.#canvas);
    const { player, viewport, labels } = this.#editor;
    if (!player.duration) return;
    const x = (time) => MARGIN + (time / player.duration) * (width - 2 * MARGIN);
    const key = `${this.#canvas.width} ${player.duration} ${player.frames.length}`;
    if (key === this.#curves.key) {
      pen.drawImage(this.#curves.canvas, 0, 0, width, height);
    } else {
      for (const { curve } of player.cast.values()) drawMotion(pen, curve, x, [0, player.duration], height, height - 9);
      this.#curves = { key, canvas: new OffscreenCanvas(this.#canvas.width, this.#canvas.height) };
      this.#curves.canvas.getContext("2d").drawImage(this.#canvas, 0, 0);
    }
    for (const { start, end, label } of labels.spans) {
      pen.fillStyle = labelColour(label);
      pen.fillRect(x(start), 3, Math.max(x(end) - x(start), 1), 4);
    }
    const frame = [x(viewport.from), 0.5, Math.max(x(viewport.to) - x(viewport.from), 3), height - 1];
    [pen.fillStyle, pen.strokeStyle] = [`${TEXT}14`, `${TEXT}88`];
    pen.fillRect(...frame);
    pen.strokeRect(...frame);
    pen.fillStyle = TEXT;
    pen.fillRect(x(player.time) - 0.5, 0, 1, height);
  }
}
