/** Colors that are easy to tell apart on a dark page. None is grey, which is left for "no one". */

const PALETTE = [
  "#5cc8ff",
  "#5fd39a",
  "#ff7a90",
  "#ffc857",
  "#b592ff",
  "#ff9f5a",
  "#4fe0d8",
  "#f48fe3",
  "#c3e36b",
];
const GOLDEN_DEGREES = 137.508;

/** @param {number} index */
export function distinctColor(index) {
  return PALETTE[index] ?? `hsl(${Math.round(index * GOLDEN_DEGREES) % 360} 75% 68%)`;
}
