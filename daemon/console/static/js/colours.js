// The colours of what is drawn. css/base.css has the page's, and people bring their own from the server.

const PALETTE = ["#2dd4bf", "#fbbf24", "#a78bfa", "#f472b6", "#60a5fa", "#a3e635"];
export const [ACCENT] = PALETTE;
export const [TEXT, QUIET, LINE, ON_BRIGHT, CARD] = ["#e7ecf3", "#93a1b5", "#252f3f", "#07131a", "#121821"];

const seen = new Map([["background", QUIET]]);

/** Labels take the colours in turn, as they are first shown. */
export function labelColour(label) {
  if (!seen.has(label)) seen.set(label, PALETTE[(seen.size - 1) % PALETTE.length]);
  return seen.get(label);
}
