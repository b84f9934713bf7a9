// Takes that await review: each can be trimmed, and saved or discarded.

import { call, latestOnly } from "./api.js";
import { drawMotion } from "./charts.js";
import { Clip } from "./clip.js";
import { ACCENT } from "./colours.js";
import { $, el, setText, surface } from "./dom.js";
import { on } from "./feed.js";
import { attempt } from "./notices.js";

/** The least seconds that the two handles leave between them. */
const SHORTEST = 0.3;
const cards = new Map();

const refresh = latestOnly(async () => {
  const drafts = await call("takes/list");
  keepOnly(drafts);
  for (const draft of drafts.filter(({ id }) => !cards.has(id))) {
    cards.set(draft.id, card(draft, await call("takes/poses", { id: draft.id })));
    $("drafts").append(cards.get(draft.id).element);
  }
  setText($("draft-count"), `${cards.size || ""}`);
  $("save-all").disabled = !cards.size;
});

function keepOnly(drafts) {
  for (const [id, { element }] of cards) {
    if (drafts.some((draft) => draft.id === id)) continue;
    if (element.contains(document.activeElement)) element.nextElementSibling?.querySelector("input").focus();
    element.remove();
    cards.delete(id);
  }
}

function card({ id, label, span }, frames) {
  const clip = new Clip(frames, span);
  const length = el("span.aside");
  const save = () => call("takes/save", { id, start: clip.span[0], end: clip.span[1] });
  const element = el(
    "li.draft",
    {},
    clip.element,
    el("h3", {}, el("span.name", {}, label), length),
    trimmer(clip, frames, () => setText(length, `${(clip.span[1] - clip.span[0]).toFixed(1)} s`)),
    el(
      "div.buttons",
      {},
      el("button", { onclick: attempt(() => call("takes/discard", { id })) }, "Discard"),
      el("button", { onclick: attempt(save) }, "Save"),
    ),
  );
  return { element, save };
}

/** Two handles over the curve of motion, which set the clip's span. */
function trimmer(clip, frames, changed) {
  const [canvas, duration] = [el("canvas"), frames.at(-1).time];
  const draw = () => {
    const { pen, width, height } = surface(canvas);
    const x = (time) => (width * time) / duration;
    pen.fillStyle = `${ACCENT}26`;
    pen.fillRect(x(clip.span[0]), 0, x(clip.span[1]) - x(clip.span[0]), height);
    drawMotion(pen, frames, x, height, height);
    changed();
  };
  const handle = (ariaLabel, side) => {
    const input = el("input", { type: "range", min: 0, max: duration, step: 0.05, ariaLabel });
    input.value = clip.span[side];
    input.oninput = () => {
      const [start, end] = clip.span;
      input.value = side ? Math.max(input.value, start + SHORTEST) : Math.min(input.value, end - SHORTEST);
      clip.hold((clip.span[side] = input.valueAsNumber));
      draw();
    };
    return input;
  };
  new ResizeObserver(draw).observe(canvas);
  return el("div.trim", {}, canvas, handle("Start", 0), handle("End", 1));
}

on("connected", ({ connected }) => connected && keepOnly([])); // A restarted daemon counts its takes afresh.
on("revision", attempt(refresh));
$("save-all").onclick = attempt(async () => {
  for (const { save } of [...cards.values()]) await save();
});
