// The colours of what is drawn. css/base.css has the page's, and pictures.py the same ones for people.

const PALETTE = ["#2dd4bf", "#fbbf24", "#a78bfa", "#f472b6", "#60a5fa", "#a3e635"];
export const [ACCENT] = PALETTE;
export const [TEXT, QUIET, LINE, ON_BRIGHT] = ["#e7ecf3", "#93a1b5", "#252f3f", "#07131a"];

export const personColour = (id) => PALETTE.at((id - 1) % PALETTE.length);

const seen = new Map([["background", QUIET]]);

/** Labels take the colours in turn, as they are first shown. */
export function labelColour(label) {
  if (!seen.has(label)) seen.set(label, PALETTE[(seen.size - 1) % PALETTE.length]);
  return seen.get(label);
}
