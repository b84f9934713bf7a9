// The live feed. `state` is the latest of everything, and `on` tells of changes to one of its keys.

import { withBitmap } from "./stage.js";

const RECONNECT_MS = 1000;
const HIDDEN_MS = 1000;
const KEPT_EVENTS = 100;

const NOTHING = { status: null, facts: null, scene: null, capture: null, training: null, events: [] };
/** `connected` is null until the first attempt has ended. */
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
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    apply({ ...NOTHING, connected: true });
    socket.send("next");
  };
  socket.onmessage = async ({ data }) => {
    try {
      const { events, ...changes } = JSON.parse(new TextDecoder().decode(data));
      if (changes.scene) changes.scene.depth = await withBitmap(changes.scene.depth);
      if (events.length) changes.events = [...state.events, ...events].slice(-KEPT_EVENTS);
      if (isOpen()) apply(changes);
    } finally {
      await nextPaint();
      if (isOpen()) socket.send("next");
    }
  };
  socket.onclose = () => {
    apply({ connected: false, status: null, scene: null, capture: null, training: null });
    setTimeout(connect, RECONNECT_MS);
  };
}

/** A hidden page paints nothing, so it goes by a timer. */
function nextPaint() {
  return new Promise((resolve) => (document.hidden ? setTimeout(resolve, HIDDEN_MS) : requestAnimationFrame(resolve)));
}
