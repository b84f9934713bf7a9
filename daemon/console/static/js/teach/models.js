// The models to choose from, and the built-in gestures that the next one keeps.

import { call, latestOnly, queue } from "../api.js";
import { $, el, setText } from "../dom.js";
import { on, state } from "../feed.js";
import { modelTitle } from "../header.js";
import { attempt } from "../notices.js";

const [choice, switches] = [$("model"), $("switches")];
/** Training waits here for the switches that were set before it. */
export const inTurn = queue();
let [models, inUse] = [[], undefined];

export const refreshModels = attempt(
  latestOnly(async () => {
    const listed = await inTurn(() => call("model/list"));
    if (JSON.stringify(models) !== JSON.stringify((models = listed.models)))
      choice.replaceChildren(...models.map(option));
    if (!switches.children.length) switches.append(...Object.entries(listed.built_in).map(switchFor));
    showSwitches();
    showChoice();
  }),
);

function option({ name, labels }) {
  const more = labels.length > 3 ? ` and ${labels.length - 3} more` : "";
  return el(
    "option",
    { value: name },
    modelTitle(name),
    name && labels.length && `: ${labels.slice(0, 3).join(", ")}${more}`,
  );
}

function switchFor([label, checked]) {
  const onchange = attempt(({ target: { checked: kept } }) => {
    showSwitches();
    return inTurn(() => call("model/keep", { label, kept }));
  });
  return el("label", {}, el("input", { type: "checkbox", checked, onchange }), label);
}

function showSwitches() {
  setText($("built-in-count"), `${switches.querySelectorAll(":checked").length} of ${switches.children.length} kept`);
}

function showChoice() {
  const model = models.find(({ name }) => name === inUse);
  choice.value = model?.name;
  setText($("model-stale"), model?.stale ?? "");
}

on("revision", refreshModels);
on("status", ({ status }) => setText($("model-labels"), status ? `Labels: ${status.labels.join(", ")}` : ""));
on("facts", ({ facts }) => {
  if (inUse === (inUse = facts?.model)) return;
  showChoice();
  if (state.connected) refreshModels();
});
choice.onchange = attempt(() =>
  call("model/use", { name: choice.value }).catch((error) => {
    showChoice();
    throw error;
  }),
);
