// Calls to the console's server.

/** The result of a call. Throws an Error whose message is meant for the user. */
export async function call(name, parameters = {}) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(parameters),
  }).catch(() => {
    throw new Error("kinact is not answering.");
  });
  if (response.ok) return response.json();
  throw new Error(response.status === 400 ? (await response.json()).error : "That failed. kinact's log says why.");
}

/** Wraps work so that a call does nothing while an earlier one is under way. */
export function once(work) {
  let running = null;
  return (...values) => (running ??= work(...values).finally(() => (running = null)));
}

/** Makes a function that runs each piece of work when those that it was given earlier have ended. */
export function queue() {
  let last = Promise.resolve();
  return (work) => (last = last.then(work, work));
}

/** Wraps slow work so that it runs once at a time, and of the calls made meanwhile only the last follows. */
export function latestOnly(work) {
  let [running, waiting] = [false, null];
  return async (...values) => {
    waiting = values;
    if (running) return;
    running = true;
    try {
      while (waiting) {
        [values, waiting] = [waiting, null];
        await work(...values);
      }
    } finally {
      running = false;
    }
  };
}
