// The part of a recording that its timeline shows.

import { clamp } from "../dom.js";

/** The seconds that are shown at first, and at the least. */
const [USUAL, SHORTEST] = [30, 1];

export class Viewport {
  from = 0;
  length = 1;
  duration = 0;
  #changed;

  constructor(changed) {
    this.#changed = changed;
  }

  get to() {
    return this.from + this.length;
  }

  open(duration, { from = 0, length = USUAL } = {}) {
    this.duration = duration;
    this.show(from, length);
  }

  show(from, length = this.length) {
    this.length = Math.min(Math.max(length, SHORTEST), this.duration) || SHORTEST;
    this.from = clamp(from, 0, Math.max(this.duration - this.length, 0));
    this.#changed();
  }

  /** Magnifies by a factor, around a time that stays where it is. */
  zoom(factor, time) {
    const length = clamp(this.length / factor, SHORTEST, Math.max(this.duration, SHORTEST));
    this.show(time - ((time - this.from) * length) / this.length, length);
  }

  /** Moves only if this time is out of sight. */
  reveal(time) {
    if (time < this.from || time > this.to) this.show(time - 0.25 * this.length);
  }
}
