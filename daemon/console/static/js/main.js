// Starts the views, and shows the one that the address names.

import { $ } from "./dom.js";
import { connect } from "./feed.js";
import "./header.js";
import "./input.js";
import * as label from "./label/label.js";
import * as live from "./live/live.js";
import * as teach from "./teach/teach.js";

const VIEWS = { live, teach, label };

function route() {
  const chosen = Object.keys(VIEWS).find((name) => location.hash === `#${name}`) ?? "live";
  for (const name in VIEWS) {
    $(`view-${name}`).hidden = name !== chosen;
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = name === chosen;
  }
  VIEWS[chosen].enter();
}

addEventListener("hashchange", route);
route();
connect();
