// The list of events, with "That was wrong" on each action.

import { call, once } from "../api.js";
import { $, el, seconds } from "../dom.js";
import { KEPT_EVENTS, on, state } from "../feed.js";
import { attempt } from "../notices.js";
import { undoable } from "../undo.js";

const list = $("events");
/** New rows wait this long after the pointer has moved over the list, so that a click hits the row that was meant. */
const HOLD_MS = 1200;
let [latest, pointed, timer] = [0, -Infinity, null];

/** An action's label, with its number if it is a repetition. */
export const counted = ({ label, count }) => (count > 1 ? `${label} ×${count}` : label);

/** In a replay the time in the recording, and else the time of day. */
const when = ({ at, wall }) =>
  at === null ? new Date(1000 * wall).toLocaleTimeString([], { hourCycle: "h23" }) : seconds(at);

function eventRow(event) {
  const { type, person, colour } = event;
  const row = (kind, first, ...rest) =>
    el(kind, { colour }, el("span.dot"), first, el("time", {}, when(event)), ...rest);
  if (type === "person")
    return row("li.person-event", `Person ${person} ${event.event === "enter" ? "entered" : "left"}`);
  if (type === "posture") return row("li.person-event", `Person ${person} is ${event.posture}`);
  const details = [`Person ${person}`, `${Math.round(100 * event.score)}%`, event.side].filter(Boolean).join(" · ");
  return row("li.action", el("span.name", {}, counted(event)), el("span.aside", {}, details), wrongButton(event));
}

function wrongButton(event) {
  const button = el("button.link", { title: "Keep this as an example of what to ignore" });
  const show = (kept) => Object.assign(button, { disabled: kept, textContent: kept ? "Kept" : "That was wrong" });
  const keep = once(async () => {
    const { id, seconds: length } = await call("takes/mistake", { number: event.number });
    show(true);
    const what = `${seconds(length, 1)} of person ${event.person} around “${event.label}” at ${when(event)}`;
    undoable(`Kept ${what} as background. Save it under Teach, and train again`, async () => {
      await call("takes/discard", { id });
      show(false);
    });
  });
  button.onclick = attempt(keep);
  return show(false);
}

export const keepLatestMistake = () => list.querySelector("button")?.click();

function showEvents({ events }) {
  const wait = pointed + HOLD_MS - performance.now();
  clearTimeout(timer);
  if (wait > 0 && events.length) return (timer = setTimeout(showEvents, wait, state));
  if (!events.length) [latest, list.textContent] = [0, ""];
  for (const event of events.filter(({ number }) => number > latest)) {
    const missed = latest && event.number - latest - 1;
    if (missed) list.prepend(el("li.missed", {}, `Events missed while held up: ${missed}`));
    if (event.type !== "progress") list.prepend(eventRow(event));
    latest = event.number;
  }
  while (list.children.length > KEPT_EVENTS) list.lastChild.remove();
}

on("events", showEvents);
list.onpointermove = () => (pointed = performance.now());
