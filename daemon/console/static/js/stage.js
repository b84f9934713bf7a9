// A picture of people: over their depth image, or on a drawn floor when there are only skeletons.

import { surface } from "./dom.js";
import { drawFigure, drawTag, highest, joint, lowest } from "./figure.js";

/** The drawn floor is seen from this height, and from this far behind the sensor, in metres. */
const [EYE_HEIGHT, EYE_BACK] = [1.7, 2];
/** The room that is kept in view around a person: to each side, below the feet and above them, in metres. */
const [REACH, BELOW, ABOVE] = [1.0, 0.22, 2.25];
/** The share of the way by which the view follows people with each frame. */
const EASE = 0.03;
const EMPTY_VIEW = { floor: -1, left: -0.3, right: 0.3, top: -0.12, bottom: 0.42 };

/** A depth picture from the server, ready to draw. */
export async function withBitmap(depth) {
  if (!depth) return null;
  const bytes = Uint8Array.from(atob(depth.jpeg), (character) => character.charCodeAt(0));
  return { ...depth, bitmap: await createImageBitmap(new Blob([bytes], { type: "image/jpeg" })) };
}

export class Stage {
  #canvas;
  #scene = null;
  #view = null;
  #fixed = false;

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  /** Holds the view still, around everyone in these frames. */
  frame(frames) {
    const step = Math.ceil(frames.length / 200);
    this.#view = viewOf(
      frames.filter((_, index) => index % step === 0).flatMap(({ people }) => people),
      true,
    );
    this.#fixed = true;
  }

  /**
   * `scene` has `people` and perhaps `depth`. Null is an empty room. People with `scores` are named, and all are if
   * it is `tagged`. Over a depth image that is `plain`, in which nobody is tinted, they are given bodies.
   */
  show(scene) {
    this.#scene = scene;
    const wanted = this.#fixed ? null : viewOf(scene?.people ?? []);
    this.#view ??= wanted;
    for (const key in wanted) this.#view[key] += EASE * (wanted[key] - this.#view[key]);
    this.#draw();
  }

  #draw() {
    if (!this.#canvas.clientWidth) return;
    const sheet = surface(this.#canvas);
    const { people = [], depth, tagged, plain } = this.#scene ?? {};
    const project = depth ? drawDepth(sheet, depth) : drawRoom(sheet, this.#view ?? EMPTY_VIEW, people);
    const farFirst = people.filter(place).sort((one, other) => place(other)[2] - place(one)[2]);
    for (const person of farFirst) if (person.joints) drawFigure(sheet.pen, project, person, Boolean(depth) && !plain);
    for (const person of farFirst) if (person.scores || tagged) drawTag(sheet, project, person);
  }
}

const place = (person) => person.joints ?? person.position;

/**
 * The floor's height, and the edges of what must be seen from the eye. Null if nobody has a skeleton.
 * A `tight` view leaves no room for arms that might yet be raised.
 */
function viewOf(people, tight = false) {
  const bodies = people.map(({ joints }) => joints).filter(Boolean);
  if (!bodies.length) return null;
  const floor = bodies.map(lowest).sort((one, other) => one - other)[bodies.length >> 1];
  const view = { floor, left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const body of bodies) {
    const [x, , z] = joint(body, 0);
    const [far, eye] = [distance(z), floor + EYE_HEIGHT - lowest(body)];
    view.left = Math.min(view.left, (x - REACH) / far);
    view.right = Math.max(view.right, (x + REACH) / far);
    view.top = Math.min(view.top, (eye - (tight ? highest(body) - lowest(body) + 1.5 * BELOW : ABOVE)) / far);
    view.bottom = Math.max(view.bottom, (eye + BELOW) / far);
  }
  return view;
}

const distance = (z) => Math.max(z + EYE_BACK, 0.5);

// Each backdrop returns its projection: from a point in metres to x, y and the pixels that a metre takes there.

function drawDepth({ pen, width, height }, { bitmap, lens: [fx, fy, cx, cy] }) {
  const zoom = Math.min(width / bitmap.width, height / bitmap.height);
  const [w, h] = [bitmap.width * zoom, bitmap.height * zoom];
  const [left, top] = [(width - w) / 2, (height - h) / 2];
  pen.drawImage(bitmap, left, top, w, h);
  return ([x, y, z]) => {
    const far = Math.max(z, 0.1);
    return [left + w * (cx + (fx * x) / far), top + h * (cy - (fy * y) / far), (w * fx) / far];
  };
}

function drawRoom({ pen, width, height }, { floor, left, right, top, bottom }, people) {
  const zoom = Math.min(width / (right - left), height / (bottom - top));
  const [middle, horizon] = [(width - zoom * (left + right)) / 2, (height - zoom * (top + bottom)) / 2];
  const project = ([x, y, z]) => {
    const scale = zoom / distance(z);
    return [middle + x * scale, horizon + (floor + EYE_HEIGHT - y) * scale, scale];
  };
  const back = project([0, floor, 8])[1];
  const light = pen.createRadialGradient(width / 2, back, 0, width / 2, back, Math.max(width, height) * 0.65);
  light.addColorStop(0, "#172434");
  light.addColorStop(1, "#090d13");
  pen.fillStyle = light;
  pen.fillRect(0, 0, width, height);
  drawGrid(pen, (x, z) => project([x, floor, z]), back, height);
  pen.fillStyle = "#0007";
  for (const { joints } of people.filter(({ joints }) => joints)) {
    const [x, , z] = joint(joints, 0);
    const [u, v, scale] = project([x, Math.min(floor, lowest(joints)), z]);
    pen.beginPath();
    pen.ellipse(u, v, 0.42 * scale, 0.11 * scale, 0, 0, 2 * Math.PI);
    pen.fill();
  }
  return project;
}

/** Half-metre tiles, which fade towards the row of pixels `back`. */
function drawGrid(pen, onFloor, back, height) {
  const fade = pen.createLinearGradient(0, back, 0, Math.max(height, back + 1));
  fade.addColorStop(0, "#7da5d200");
  fade.addColorStop(1, "#7da5d244");
  pen.strokeStyle = fade;
  pen.beginPath();
  for (let along = -10; along <= 10; along += 0.5) {
    pen.moveTo(...onFloor(along, -1));
    pen.lineTo(...onFloor(along, 8));
    if (along < -1 || along > 8) continue;
    pen.moveTo(...onFloor(-10, along));
    pen.lineTo(...onFloor(10, along));
  }
  pen.stroke();
}
