// Telling and asking the user.

import { $, el } from "./dom.js";

const SHOWN_MS = 6000;

export function notify(text, failure = false) {
  const notice = el(failure ? "p.failure" : "p", {}, text);
  $("notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), failure ? 2 * SHOWN_MS : SHOWN_MS);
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
      else notify(error.message, true);
    }
  };
}

/** Whether the user chooses `yes` in a dialog. The focus starts on the harmless answer. */
export function ask(title, content, yes, no = "Cancel") {
  const answer = (text, value) => el("button", { onclick: () => dialog.close(value) }, text);
  const dialog = el(
    "dialog.question",
    { ariaLabel: title },
    el("h2", {}, title),
    typeof content === "string" ? el("p", {}, content) : content,
    el("div.buttons", {}, answer(no, ""), answer(yes, "yes")),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
