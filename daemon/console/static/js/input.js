// Keys and clicks: shortcuts, and making a double click or a held key count once.

const CLICKED = "button, summary, a, input[type=checkbox], label:has([type=checkbox])";
const TYPED_IN = "input:not([type=range], [type=checkbox]), dialog";

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// The second click would land on whatever has moved under the pointer since the first.
addEventListener(
  "click",
  (event) =>
    event.detail > 1 && event.target.closest(CLICKED) && !event.target.closest("[data-repeats]") && swallow(event),
  true,
);
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), true);

export const isTyping = ({ target }) => Boolean(target.closest(TYPED_IN));

/** Answers keys by name while `view` is shown. Only a text box or a dialog keeps them for itself. */
export function shortcuts(view, actions) {
  addEventListener("keydown", (event) => {
    const action = actions[event.key?.toLowerCase()];
    if (!action || view.hidden || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    releaseFocus(view); // Some controls act on a key even if its default is prevented.
    if (!event.repeat || /^(Arrow|[-+=])/.test(event.key)) action(event);
  });
}

/** Gives the keys back to the view's shortcuts. */
export const releaseFocus = (view) => view.focus({ preventScroll: true });

/** Calls `move` as the pointer moves with its button held, and then `end` with whether it was a drag. */
export function drag(down, move, end = () => {}) {
  const { currentTarget: element } = down;
  const listening = new AbortController();
  const on = (type, listener) => element.addEventListener(type, listener, { signal: listening.signal });
  let moved = false;
  element.setPointerCapture(down.pointerId);
  on("pointermove", (event) => (moved ||= Math.abs(event.clientX - down.clientX) > 3) && move(event));
  on("lostpointercapture", () => {
    listening.abort();
    end(moved);
  });
}
