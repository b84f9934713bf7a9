// Takes that await review: each can be trimmed, named anew, and saved or discarded.

import { call, latestOnly, queue } from "../api.js";
import { ACCENT } from "../colours.js";
import { $, el, plural, seconds, setText, surface } from "../dom.js";
import { on } from "../feed.js";
import { drawMotion, measure } from "../motion.js";
import { attempt, notify } from "../notices.js";
import { undoable } from "../undo.js";
import { Clip } from "./clip.js";

/** The least seconds that the two handles leave between them. */
const SHORTEST = 0.3;
const cards = new Map();
/** Changes reach the server in the order in which they were made. */
const inTurn = queue();
const change = (name, parameters) => inTurn(() => call(`takes/${name}`, parameters));

const refresh = latestOnly(async () => {
  const drafts = await call("takes/list");
  keepOnly(drafts);
  let previous = null;
  for (const draft of drafts) {
    if (!cards.has(draft.id)) {
      cards.set(draft.id, card(draft, await call("takes/poses", { id: draft.id }).catch(() => [])));
      $("drafts").insertBefore(cards.get(draft.id).element, previous ? previous.nextSibling : $("drafts").firstChild);
    }
    cards.get(draft.id).showLabel(draft.label);
    previous = cards.get(draft.id).element;
  }
  setText($("draft-count"), `${cards.size || ""}`);
  $("save-all").disabled = !cards.size;
});

function keepOnly(drafts) {
  for (const [id, { element }] of cards) {
    if (drafts.some((draft) => draft.id === id)) continue;
    if (element.contains(document.activeElement)) element.nextElementSibling?.querySelector("[type=range]")?.focus();
    element.remove();
    cards.delete(id);
  }
}

function card({ id, span, note }, frames) {
  const [length, problem] = [el("span.aside"), el("p.problem", { role: "alert" })];
  const name = el("input.plain", { ariaLabel: "Label of this take", maxLength: 60, autocomplete: "off" });
  name.setAttribute("list", "known-labels");
  let label;
  const showLabel = (text) => text !== label && (name.value = label = text);
  const relabel = () => change("relabel", { id, label: name.value });
  const trim = () => change("trim", { id, start: span[0], end: span[1] });
  const save = attempt(async () => {
    if (name.value !== label) await relabel();
    await change("save", { id, start: span[0], end: span[1] });
  }, problem);
  const discard = attempt(async () => {
    await change("discard", { id });
    undoable(`Discarded a take of “${label}”`, () => change("restore", { id }));
  });
  name.onchange = attempt(relabel, problem);

  const clip = frames.length ? new Clip(frames, span) : null;
  if (note) clip?.element.append(el("p.aside.note", {}, note));
  const element = el(
    "li.draft",
    {},
    clip?.element ?? el("p.hint", {}, "This take cannot be read."),
    el("div.title", {}, name, length),
    clip && trimmer(clip, frames, () => setText(length, seconds(span[1] - span[0], 1)), attempt(trim, problem)),
    el("div.buttons", {}, el("button", { onclick: discard }, "Discard"), el("button", { onclick: save }, "Save")),
    problem,
  );
  return { element, showLabel, save, hasProblem: () => problem.textContent !== "" };
}

/** Two handles over the curve of motion, which set the clip's span. */
function trimmer(clip, frames, moved, released) {
  const [canvas, duration, [{ curve }]] = [el("canvas"), frames.at(-1).time, measure(frames).values()];
  const draw = () => {
    const { pen, width, height } = surface(canvas);
    const x = (time) => (width * time) / duration;
    pen.fillStyle = `${ACCENT}26`;
    pen.fillRect(x(clip.span[0]), 0, x(clip.span[1]) - x(clip.span[0]), height);
    drawMotion(pen, curve, x, [0, duration], height, height);
    moved();
  };
  const handle = (ariaLabel, side) => {
    const input = el("input", { type: "range", min: 0, max: duration, step: 0.05, ariaLabel, onchange: released });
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

on("revision", attempt(refresh));
$("save-all").onclick = async () => {
  const saving = [...cards.values()];
  await Promise.all(saving.map(({ save }) => save()));
  const left = saving.filter(({ hasProblem }) => hasProblem()).length;
  if (left) notify(`${plural(left, "take")} could not be saved. The reason is under each.`, { failure: true });
};
