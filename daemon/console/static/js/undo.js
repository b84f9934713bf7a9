// Taking back what was done, by a notice's button or by Ctrl+Z. Each view has its own steps.

import { queue } from "./api.js";
import { el } from "./dom.js";
import { isTyping } from "./input.js";
import { attempt, notify } from "./notices.js";

let steps = [];
const inTurn = queue();
const shownView = () => document.querySelector(".view:not([hidden])");

/** Notes that `revert` takes back what `text` tells of, and unless it is `quiet` says so. */
export function undoable(text, revert, { quiet = false } = {}) {
  const step = { text, revert, view: shownView() };
  steps.push(step);
  if (!quiet)
    notify(`${text}.`, { control: el("button.link", { title: "Ctrl+Z", onclick: () => undo(step) }, "Undo") });
}

export function forgetSteps(view) {
  steps = steps.filter((step) => step.view !== view);
}

/** Takes back a step, after those that have followed it in its view. */
const undo = attempt((step) => {
  const taken = steps.includes(step) ? steps.slice(steps.indexOf(step)).filter(({ view }) => view === step.view) : [];
  steps = steps.filter((other) => !taken.includes(other));
  return inTurn(async () => {
    for (const { revert } of taken.toReversed()) await revert();
    notify(taken.length ? `Undone: ${step.text[0].toLowerCase()}${step.text.slice(1)}.` : "There is nothing to undo.");
  });
});

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.key.toLowerCase() !== "z" || isTyping(event)) return;
  event.preventDefault();
  undo(steps.findLast(({ view }) => view === shownView()));
});
