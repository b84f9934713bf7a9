// Telling and asking the user.

import { once } from "./api.js";
import { $, el } from "./dom.js";

const SHOWN_MS = 6000;

/** `control` is a button that goes with the text. */
export function notify(text, { failure = false, control = null } = {}) {
  const notice = el(failure ? "p.failure" : "p", {}, text, control);
  $("notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), failure || control ? 2 * SHOWN_MS : SHOWN_MS);
}

/** An event handler that does `work`, and shows its failure in `place` or else as a notice. */
export function attempt(work, place) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    place?.replaceChildren();
    try {
      await work(event);
    } catch (error) {
      if (place) place.textContent = error.message;
      else notify(error.message, { failure: true });
    }
  };
}

/**
 * A dialog with a button for each of `answers`, which maps its text to the work that it does. Enter in a box
 * gives the first answer, and a failure keeps the dialog open. Resolves with whether one was carried out.
 */
export function ask(title, content, answers) {
  const problem = el("p.problem", { role: "alert" });
  const cancel = el("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const buttons = Object.keys(answers).map((value) => el("button", { value }, value));
  const answer = once(async ({ submitter }) => {
    await answers[submitter.value]();
    dialog.close("done");
  });
  const parts = [content].flat().map((part) => (typeof part === "string" ? el("p", {}, part) : part));
  const form = el("form", { autocomplete: "off", onsubmit: attempt(answer, problem) }, el("h2", {}, title), ...parts);
  const dialog = el("dialog.question", { ariaLabel: title }, form);
  form.append(problem, el("div.buttons", {}, cancel, ...buttons));
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    };
  });
}

export const confirm = (title, text, yes) => ask(title, text, { [yes]: () => {} });
