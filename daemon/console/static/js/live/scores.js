// Each person's posture, scores, and the progress of what they are doing.

import { bar, el } from "../dom.js";

/** The bars that fit for one person, for each of two, and so on. */
const ROWS = [13, 5, 3, 2, 1];

export function showScores(list, scene) {
  const watched = scene?.people.filter(({ scores }) => scores).sort((one, other) => one.id - other.id) ?? [];
  const rows = ROWS[watched.length - 1] ?? ROWS.at(-1);
  list.classList.toggle("crowd", watched.length > 2);
  list.replaceChildren(...watched.map((person) => card(person, scene.labels, rows)));
}

function card({ id, colour, label: doing, scores, position, posture, progress }, labels, rows) {
  const entries = labels.map((label, index) => ({ label, score: scores[index] }));
  // Coarse ranks, and the model's own order among those shown, keep the rows from jumping about.
  const rank = ({ label, score }) => (label === progress?.label ? Infinity : Math.round(10 * score));
  const shown = new Set(entries.toSorted((one, other) => rank(other) - rank(one)).slice(0, rows));
  const facts = [posture, position && `${(position[2] / 1000).toFixed(1)} m`].filter(Boolean).join(" · ");
  return el(
    "div.person",
    { colour },
    el("h3", {}, el("span.dot"), `Person ${id}`, el("span.aside", {}, facts), el("span.name", {}, doing)),
    ...entries.filter((entry) => shown.has(entry)).map((entry) => row(entry, doing, progress)),
  );
}

/** While an action is under way, its bar shows how far along it is. */
function row({ label, score }, doing, progress) {
  const underWay = label === progress?.label;
  const [share, text] = underWay
    ? [progress.progress, `${Math.round(100 * progress.progress)}%`]
    : [score, score.toFixed(2)];
  const kind = `div.score${underWay ? ".under-way" : ""}${label === doing ? ".active" : ""}`;
  return el(kind, {}, el("span.name", {}, label), bar(share), el("span", {}, text));
}
