// One person. `joints` is a flat list of x, y and z in millimetres, in the Kinect v1 order.

import { ON_BRIGHT } from "./colours.js";
import { FONT, clamp } from "./dom.js";

const HEAD = 3;
const TRUNK = [2, 8, 16, 12, 4];
const LIMBS = [
  [2, 4, 5, 6, 7],
  [2, 8, 9, 10, 11],
  [0, 12, 13, 14, 15],
  [0, 16, 17, 18, 19],
];
const SPINE = [0, 1, 2, HEAD];
/** The flesh around each joint, as a radius in metres. */
const RADII = [
  0.07, 0.07, 0.045, 0.035, 0.056, 0.043, 0.03, 0.04, 0.056, 0.043, 0.03, 0.04, 0.078, 0.056, 0.038, 0.04, 0.078, 0.056,
  0.038, 0.04,
];
const HEAD_RADIUS = 0.105;

/** A joint in metres. */
export const joint = (joints, index) => [0, 1, 2].map((axis) => joints[3 * index + axis] / 1000);
const heights = (joints) => joints.filter((_, index) => index % 3 === 1);
export const lowest = (joints) => Math.min(...heights(joints)) / 1000;
export const highest = (joints) => Math.max(...heights(joints)) / 1000;

/** A skeleton. Unless it is `bare`, as over a depth image, it is given a body. */
export function drawFigure(pen, project, { colour, joints }, bare) {
  const points = RADII.map((_, index) => project(joint(joints, index)));
  const scale = points[0][2];
  if (!bare) drawBody(pen, points, colour);
  pen.lineCap = pen.lineJoin = "round";
  pen.lineWidth = Math.max(0.012 * scale, 1);
  pen.strokeStyle = bare ? "#ffffffe0" : colour;
  pen.beginPath();
  for (const chain of [SPINE, ...LIMBS]) {
    pen.moveTo(...points[chain[0]]);
    for (const index of chain) pen.lineTo(...points[index]);
  }
  pen.stroke();
  pen.fillStyle = "#fff";
  pen.beginPath();
  for (const [x, y] of points) disc(pen, x, y, Math.max(0.014 * scale, 1));
  pen.fill();
}

/** All parts are one path, wound the same way, so that the tint is even where they overlap. */
function drawBody(pen, points, colour) {
  const flesh = (index) => [...points[index].slice(0, 2), RADII[index] * points[index][2]];
  pen.beginPath();
  for (const chain of [SPINE, [...TRUNK, TRUNK[0]], ...LIMBS]) {
    chain.slice(1).forEach((index, before) => capsule(pen, flesh(chain[before]), flesh(index)));
  }
  const facing = points[8][0] > points[4][0];
  const trunk = (facing ? TRUNK : TRUNK.toReversed()).map((index) => points[index]);
  pen.moveTo(...trunk[0]);
  for (const corner of trunk) pen.lineTo(...corner);
  const [x, y, scale] = points[HEAD];
  disc(pen, x, y, HEAD_RADIUS * scale);
  pen.fillStyle = `${colour}4d`;
  pen.fill();
}

function disc(pen, x, y, radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function capsule(pen, [x0, y0, r0], [x1, y1, r1]) {
  const across = Math.atan2(y1 - y0, x1 - x0) + Math.PI / 2;
  pen.moveTo(x0 + r0 * Math.cos(across), y0 + r0 * Math.sin(across));
  pen.arc(x0, y0, r0, across, across + Math.PI);
  pen.arc(x1, y1, r1, across + Math.PI, across);
}

/** What a person is doing, or else their number, above their head. */
export function drawTag({ pen, width }, project, { id, colour, joints, position, label }) {
  const [x, y, z] = joints ? joint(joints, HEAD) : joint(position, 0);
  const [u, v, scale] = project([x, y + (joints ? 0.26 : 1), z]);
  const size = clamp(scale * (label ? 0.1 : 0.06), label ? 13 : 10, 30);
  const text = label ?? `Person ${id}`;
  pen.font = `700 ${size}px ${FONT}`;
  pen.textAlign = "center";
  const [w, h] = [Math.min(pen.measureText(text).width + 1.4 * size, width), 1.8 * size];
  const [middle, level] = [clamp(u, w / 2, width - w / 2), Math.max(v, h / 2 + 4)];
  pen.fillStyle = label ? colour : "#0a0e14b0";
  pen.beginPath();
  pen.roundRect(middle - w / 2, level - h / 2, w, h, h / 2);
  pen.fill();
  pen.fillStyle = label ? ON_BRIGHT : colour;
  pen.fillText(text, middle, level + 1, w - size);
}
