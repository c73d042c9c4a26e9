/** People and animals from above. Each is painted in metres, about its middle and facing +x. */

import { scatter } from "../outdoors/tiling.js";
import { INK } from "./signs.js";

/**
 * @typedef {object} Person
 * @property {number} id
 * @property {string} color Of their clothes.
 * @property {number} stride From -1 to 1.
 * @property {string} doing
 * @property {boolean} isArmed
 * @property {boolean} isSwimming
 * @property {string} [cap]
 */

const SKINS = ["#f1c9a5", "#d9a679", "#a9744c", "#74492c"];
const HAIRS = ["#2a1d16", "#4d3320", "#8a5a2b", "#d8b665", "#b8b8b8", "#15151a"];
const CLOTHES = [
  ...["#e9e4d8", "#d9574a", "#e8a33d", "#e6d05a", "#5fae6b", "#4fb3b0"],
  ...["#9a7bd0", "#e48bb4", "#b98a5e", "#8d99a8"],
];
const TROUSERS = "#2d3446";

/** The same on every player's screen. @type {(choices: string[], seed: number) => string} */
const oneOf = (choices, seed) => choices[Math.floor(scatter(seed % 2 ** 31) * choices.length)];

/** @param {number} id */
export const clothesOf = (id) => oneOf(CLOTHES, 3 * id + 2);

/** @type {(context: CanvasRenderingContext2D, color: string, x: number, y: number, along: number, across: number, isEdged?: boolean) => void} */
export function oval(context, color, x, y, along, across, isEdged = false) {
  context.fillStyle = color;
  context.beginPath();
  context.ellipse(x, y, along, across, 0, 0, 2 * Math.PI);
  context.fill();
  if (isEdged) context.stroke();
}

/** @type {(context: CanvasRenderingContext2D, color: string, x: number, y: number, along: number, across: number) => void} */
export function slab(context, color, x, y, along, across) {
  context.fillStyle = color;
  context.fillRect(x, y - across / 2, along, across);
}

/** @type {(context: CanvasRenderingContext2D, person: Person, nowMs: number) => void} */
export function paintStanding(context, person, nowMs) {
  const { id, color, stride, doing, isArmed } = person;
  const skin = oneOf(SKINS, 3 * id);
  Object.assign(context, { strokeStyle: INK, lineWidth: 0.05 });
  if (person.isSwimming) oval(context, "rgb(255 255 255 / 0.35)", -0.1, 0, 0.7, 0.55);
  const isSitting = /^sit|cards/.test(doing);
  for (const side of [-1, 1]) {
    if (isSitting) slab(context, TROUSERS, 0, 0.14 * side, 0.58, 0.2);
    else if (stride) oval(context, TROUSERS, 0.3 * stride * side, 0.13 * side, 0.2, 0.1);
    if (isArmed || doing) oval(context, skin, 0.32, 0.16 * side, 0.13, 0.08);
    else oval(context, skin, -0.24 * stride * side, 0.41 * side, 0.11, 0.08);
  }
  if (isArmed) slab(context, "#15171c", 0.3, 0.05, 0.5, 0.11);
  if (doing.includes("cards")) slab(context, "white", 0.4, 0, 0.2, 0.34);
  if (doing.includes("fish")) slab(context, "#e9dcb8", 0.3, 0.1, 2, 0.05);
  oval(context, color, 0, 0, 0.23, 0.42, true);
  oval(context, skin, 0.08, 0, 0.17, 0.16);
  oval(context, person.cap ?? oneOf(HAIRS, 3 * id + 1), 0, 0, 0.17, 0.17);
  if (!doing.includes("smok")) return;
  const age = (nowMs / 1800 + scatter(id)) % 1;
  const puff = 0.08 + 0.25 * age;
  oval(context, `rgb(235 235 235 / ${0.8 * (1 - age)})`, 0.45 + age / 2, age / 2, puff, puff);
}

/** @type {(context: CanvasRenderingContext2D, person: Person, isDead: boolean) => void} */
export function paintLying(context, { id, color }, isDead) {
  const skin = oneOf(SKINS, 3 * id);
  Object.assign(context, { strokeStyle: INK, lineWidth: 0.05 });
  if (isDead) oval(context, "rgb(130 10 16 / 0.8)", 0.25, 0.1, 0.75, 0.55);
  for (const side of [-1, 1]) {
    slab(context, TROUSERS, -0.85, 0.13 * side, 0.8, 0.18);
    oval(context, skin, 0.25 + 0.15 * side, 0.4 * side, 0.08, 0.22);
  }
  oval(context, color, 0.15, 0, 0.38, 0.27, true);
  oval(context, oneOf(HAIRS, 3 * id + 1), 0.66, 0, 0.17, 0.16);
}

/** @type {(context: CanvasRenderingContext2D, beast: {color: string, along: number, across: number, stride: number, medium: string, isDead: boolean}) => void} */
export function paintAnimal(context, { color, along, across, stride, medium, isDead }) {
  Object.assign(context, { strokeStyle: INK, lineWidth: 0.05 });
  if (isDead) oval(context, "rgb(130 10 16 / 0.8)", 0, 0.3 * across, along, 1.4 * across);
  if (medium === "air")
    oval(context, color, 0, 0, 0.35 * along, along * (1.1 + 0.4 * stride), true);
  for (const side of ["land", "cave"].includes(medium) ? [-1, 1] : []) {
    for (const end of [-1, 1]) {
      const x = along * (0.4 * end - 0.15 + 0.15 * stride * side * end);
      oval(context, "#3a2f27", x, 0.8 * across * side, 0.14 * along, 0.25 * across);
    }
  }
  oval(context, color, -0.9 * along, 0.3 * across * stride, 0.25 * along, 0.3 * across);
  oval(context, color, -0.15 * along, 0, 0.7 * along, 0.85 * across, true);
  oval(context, color, 0.68 * along, 0, 0.32 * along, 0.55 * across, true);
}
