// Building and changing the page. Text only ever becomes text nodes, never markup.

export const $ = (id) => document.getElementById(id);

/** An element such as `li.score`, with these properties and children. `colour` sets `--colour`. */
export function el(kind, { colour, ...properties } = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  if (colour) element.style.setProperty("--colour", colour);
  element.append(...children.filter(Boolean));
  return element;
}

/** Leaves the page alone, and a screen reader quiet, if the text is there already. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** A bar that is filled to a share from 0 to 1. */
export function bar(share) {
  const fill = el("div");
  fill.style.width = `${100 * share}%`;
  return el("div.bar", {}, fill);
}

/** The cleared 2D context of a canvas, sharp on any screen, with its size in CSS pixels. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `600 12px ${FONT}`;
  pen.textBaseline = "middle";
  return { pen, width, height };
}

export function setHeight(canvas, pixels) {
  if (canvas.style.height !== `${pixels}px`) canvas.style.height = `${pixels}px`;
}

export const FONT = getComputedStyle(document.documentElement).fontFamily;

export function showPaused(button, paused) {
  button.classList.toggle("paused", paused);
  button.ariaLabel = paused ? "Play" : "Pause";
}

/** Time is written in seconds everywhere, as label files and messages have it. */
export const seconds = (time, decimals = 2) => `${time.toFixed(decimals)} s`;
export const rounded = (time) => Number(time.toFixed(2));

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const fileName = (path) => path.split(/[\\/]/).at(-1);
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
