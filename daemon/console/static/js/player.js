// Plays and scrubs a recording in the browser, apart from whatever the daemon is watching.

import { call, latestOnly } from "./api.js";
import { indexAt } from "./charts.js";
import { $, clamp, clock, setText, showPaused } from "./dom.js";
import { attempt } from "./notices.js";
import { Stage, withBitmap } from "./stage.js";

/** A skeleton or a depth image stands for this many seconds around its time. */
const NEAR = 0.25;

export class Player {
  /** The skeletons, which arrive bit by bit. */
  frames = [];
  time = 0;
  duration = 0;
  #stage = new Stage($("label-stage"));
  #recording = null;
  #depth = null;
  #playing = null;
  #moved;

  /** `moved` is called whenever there is something new to draw. */
  constructor(moved) {
    this.#moved = moved;
    $("label-play").onclick = () => this.toggle();
    $("label-position").oninput = ({ target }) => this.seek(target.valueAsNumber);
  }

  /** Shows a recording, or with null nothing. Resolves when all its skeletons are here. */
  async load(recording) {
    this.#pause();
    [this.#recording, this.#depth, this.frames] = [recording, null, []];
    $("label-position").max = this.duration = recording?.duration ?? 0;
    this.seek(0);
    setText($("loading"), "");
    while (recording?.inputs.includes("skeleton")) {
      const batch = await call("recording/poses", { name: recording.name, after: this.frames.at(-1)?.time });
      if (this.#recording !== recording) return;
      setText($("loading"), batch.length ? `Reading, ${Math.round((100 * batch.at(-1).time) / this.duration)}%` : "");
      if (!batch.length) return;
      this.frames.push(...batch);
      this.#stage.frame(this.frames);
      this.#draw();
    }
  }

  seek(time) {
    $("label-position").value = this.time = clamp(time, 0, this.duration);
    setText($("label-clock"), `${clock(this.time, 2)} / ${clock(this.duration, 2)}`);
    this.#draw();
    if (this.#recording?.inputs.includes("depth")) this.#fetchDepth();
  }

  toggle() {
    if (this.#playing) return this.#pause();
    if (this.time >= this.duration) this.seek(0);
    let before = null;
    const step = (now) => {
      this.seek(this.time + Math.min((now - (before ?? now)) / 1000, NEAR));
      before = now;
      if (this.time < this.duration && !$("view-label").hidden) this.#playing = requestAnimationFrame(step);
      else this.#pause();
    };
    this.#playing = requestAnimationFrame(step);
    showPaused($("label-play"), false);
  }

  #pause() {
    cancelAnimationFrame(this.#playing);
    this.#playing = null;
    showPaused($("label-play"), true);
  }

  #fetchDepth = attempt(
    latestOnly(async () => {
      const [recording, time] = [this.#recording, this.time];
      if (!recording || (this.#depth?.asked <= time && time <= this.#depth.time)) return;
      const depth = await withBitmap(await call("recording/depth", { name: recording.name, time }));
      if (this.#recording !== recording) return;
      this.#depth = depth && { ...depth, asked: time };
      this.#draw();
    }),
  );

  /** Over a depth image the skeletons are those of its own moment, so that the two never drift apart. */
  #draw() {
    const time = this.#depth?.time ?? this.time;
    const frame = this.frames[indexAt(this.frames, time)];
    this.#stage.show({ people: frame && Math.abs(frame.time - time) < NEAR ? frame.people : [], depth: this.#depth });
    this.#moved();
  }
}
