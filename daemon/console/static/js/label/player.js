// Plays and scrubs a recording in the browser, apart from whatever the daemon is watching.

import { call, latestOnly } from "../api.js";
import { indexAt } from "../charts.js";
import { $, clamp, seconds, setText, showPaused } from "../dom.js";
import { measure } from "../motion.js";
import { attempt } from "../notices.js";
import { Stage, withBitmap } from "../stage.js";

/** A skeleton or a depth image stands for this many seconds around its time. */
const NEAR = 0.25;
/** A step, where the frames have not arrived yet. */
const FRAME = 1 / 30;
/** A time that was rounded for display still finds its frame. */
const ROUNDING = 0.005;

export class Player {
  /** The people of each frame, and each person's colour and motion. They arrive bit by bit. */
  frames = [];
  cast = new Map();
  time = 0;
  duration = 0;
  #stage = new Stage($("label-stage"));
  #recording = null;
  #depth = null;
  #playing = null;
  #listener;

  /** The listener is told when the playhead has `moved`, and when more frames have `arrived`, with new people or not. */
  constructor(listener) {
    this.#listener = listener;
    $("label-play").onclick = () => this.toggle();
    $("label-position").oninput = ({ target }) => this.seek(target.valueAsNumber);
  }

  /** Shows a recording at a time, or with null nothing. */
  open(recording, time = 0) {
    this.#pause();
    [this.#recording, this.#depth, this.frames, this.cast] = [recording, null, [], new Map()];
    $("label-position").max = this.duration = recording?.duration ?? 0;
    setText($("loading"), recording ? "Reading…" : "");
    this.seek(time);
  }

  /** Resolves when all frames are here. */
  async load() {
    const recording = this.#recording;
    while (recording) {
      const batch = await call("recording/poses", { name: recording.name, after: this.frames.at(-1)?.time });
      if (this.#recording !== recording) return;
      setText($("loading"), batch.length ? `Reading, ${Math.round((100 * batch.at(-1).time) / this.duration)}%` : "");
      if (!batch.length) return;
      this.frames.push(...batch);
      const known = this.cast.size;
      measure(this.frames, this.cast, this.frames.length - batch.length);
      this.#stage.frame(this.frames);
      this.#draw();
      this.#listener.arrived(this.cast.size > known);
    }
  }

  seek(time) {
    $("label-position").value = this.time = clamp(time, 0, this.duration);
    setText($("label-clock"), `${seconds(this.time)} / ${seconds(this.duration)}`);
    this.#draw();
    this.#listener.moved();
    if (this.#recording?.inputs.includes("depth")) this.#fetchDepth();
  }

  /** Stops at the next frame (1) or the one before (-1). */
  step(direction) {
    const next = this.frames[indexAt(this.frames, this.time + ROUNDING) + direction];
    const isRead = this.time <= this.frames.at(-1)?.time + ROUNDING;
    this.#pause();
    this.seek(next && isRead ? next.time : this.time + direction * FRAME);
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
    const frame = this.frames[indexAt(this.frames, time + ROUNDING)];
    const people = frame && Math.abs(frame.time - time) < NEAR ? frame.people : [];
    this.#stage.show({ people, depth: this.#depth, plain: true, tagged: this.cast.size > 1 || Boolean(this.#depth) });
  }
}
