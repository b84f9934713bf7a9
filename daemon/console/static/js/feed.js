// The live feed. `state` is the latest of everything, and `on` tells of changes to one of its keys.

import { withBitmap } from "./stage.js";

const RECONNECT_MS = 1000;
const HIDDEN_MS = 1000;
/** The server answers every second at least. */
const SILENCE_MS = 4000;
export const KEPT_EVENTS = 1000;

const NOTHING = { status: null, facts: null, scene: null, capture: null, training: null, events: [], silent: false };
/** `connected` is null until the first attempt has ended. `silent` is true while the daemon or the console hangs. */
export const state = { ...NOTHING, connected: null };
const listeners = [];

export function on(keys, listener) {
  listeners.push([keys.split(" "), listener]);
}

function apply(changes) {
  Object.assign(state, changes);
  for (const [keys, listener] of listeners) if (keys.some((key) => key in changes)) listener(state);
}

/** Asks for each update only when the last has been drawn, so a slow page skips frames. */
export function connect() {
  const socket = new WebSocket(`ws://${location.host}/live`);
  const isOpen = () => socket.readyState === WebSocket.OPEN;
  let watchdog;
  const next = () => {
    socket.send("next");
    watchdog = setTimeout(() => apply({ silent: true }), SILENCE_MS);
  };
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    apply({ ...NOTHING, connected: true });
    next();
  };
  socket.onmessage = async ({ data }) => {
    clearTimeout(watchdog);
    try {
      const { events, silent, ...changes } = JSON.parse(new TextDecoder().decode(data));
      if (silent !== state.silent) changes.silent = silent;
      if (changes.scene) changes.scene.depth = await withBitmap(changes.scene.depth);
      if (events.length) changes.events = [...state.events, ...events].slice(-KEPT_EVENTS);
      if (isOpen()) apply(changes);
    } finally {
      await nextPaint();
      if (isOpen()) next();
    }
  };
  socket.onclose = () => {
    clearTimeout(watchdog);
    apply({ connected: false, silent: false, status: null, scene: null, capture: null, training: null });
    setTimeout(connect, RECONNECT_MS);
  };
}

/** A hidden page paints nothing, so it goes by a timer. */
function nextPaint() {
  return new Promise((resolve) => (document.hidden ? setTimeout(resolve, HIDDEN_MS) : requestAnimationFrame(resolve)));
}
