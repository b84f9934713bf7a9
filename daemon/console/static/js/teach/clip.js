// A short run of skeletons that plays in a loop.

import { indexAt } from "../charts.js";
import { el } from "../dom.js";
import { Stage } from "../stage.js";

const FRAME_MS = 50;

export class Clip {
  #frames;
  #stage;
  #heldUntil = 0;

  /** It plays the seconds in `span`, for as long as its `element` is on the page. */
  constructor(frames, span = [frames[0].time, frames.at(-1).time]) {
    const canvas = el("canvas", { role: "img", ariaLabel: "The take, playing" });
    this.element = el("div.stage", {}, canvas);
    this.span = span;
    this.#frames = frames;
    this.#stage = new Stage(canvas);
    this.#stage.frame(frames);
    this.#show(span[0]);
    const timer = setInterval(() => (canvas.isConnected ? this.#play() : clearInterval(timer)), FRAME_MS);
  }

  /** Rests on one moment for a while. */
  hold(time) {
    this.#heldUntil = performance.now() + 1200;
    this.#show(time);
  }

  #play() {
    const [now, [start, end]] = [performance.now(), this.span];
    if (now > this.#heldUntil && !document.hidden) this.#show(start + ((now / 1000) % (end - start) || 0));
  }

  #show(time) {
    this.#stage.show(this.#frames[indexAt(this.#frames, time)]);
  }
}
