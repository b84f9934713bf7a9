// Each person's score bars.

import { personColour } from "./colours.js";
import { bar, el } from "./dom.js";

/** The bars that fit for one person, for each of two, and for each of more. */
const ROWS = [12, 5, 2];

export function showScores(list, scene) {
  const watched = scene?.people.filter(({ scores }) => scores) ?? [];
  const rows = ROWS[watched.length - 1] ?? ROWS.at(-1);
  list.replaceChildren(...watched.map((person) => card(person, scene.labels, rows)));
}

function card({ id, label: doing, scores, position }, labels, rows) {
  const entries = labels.map((label, index) => ({ label, score: scores[index] }));
  // Coarse ranks, and the model's own order among those shown, keep the rows from jumping about.
  const rank = ({ score }) => Math.round(10 * score);
  const shown = new Set(entries.toSorted((one, other) => rank(other) - rank(one)).slice(0, rows));
  const away = position && el("span.aside", {}, `${(position[2] / 1000).toFixed(1)} m`);
  return el(
    "div.person",
    { colour: personColour(id) },
    el("h3", {}, el("span.dot"), `Person ${id}`, away, el("span.name", {}, doing)),
    ...entries.filter((entry) => shown.has(entry)).map((entry) => row(entry, doing)),
  );
}

function row({ label, score }, doing) {
  const kind = label === doing ? "div.score.active" : "div.score";
  return el(kind, {}, el("span.name", {}, label), bar(score), el("span", {}, score.toFixed(2)));
}
