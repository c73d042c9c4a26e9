/** A small picture of each kind of prop, from above. It points along +x and fills a circle of radius 1. */

import { trace } from "../drawing/shapes.js";
import { picture, scatter } from "./tiling.js";

/** @typedef {(context: CanvasRenderingContext2D, color: string) => void} Paint */
/** @typedef {{picture: HTMLCanvasElement, reachM: number, turns: boolean, isTall: boolean}} Art */

const SIDE_PX = 96;
const ROOM = 1.3; // for a shadow
const [SHADE, SHINE, SHADOW] = ["#0000003d", "#ffffff26", "#0c14284d"];

/** @type {(context: CanvasRenderingContext2D, color: string, x: number, y: number, radius: number) => void} */
function disc(context, color, x, y, radius) {
  context.fillStyle = color;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/** @type {(context: CanvasRenderingContext2D, color: string, along: number, across: number, x?: number) => void} */
function slab(context, color, along, across, x = 0) {
  context.fillStyle = color;
  context.fillRect(x - along, -across, 2 * along, 2 * across);
}

/** @type {Paint} */
function foliage(context, color) {
  disc(context, SHADOW, 0.28, 0.28, 0.95);
  for (let n = 0; n < 9; n++) {
    const [x, y] = [0.58 * Math.cos(0.7 * n), 0.58 * Math.sin(0.7 * n)];
    const radius = 0.32 + 0.12 * scatter(n + 1);
    disc(context, color, x, y, radius);
    if (x + y > 0) disc(context, SHADE, x, y, radius);
  }
  disc(context, color, -0.04, -0.04, 0.62);
  for (let n = 0; n < 5; n++)
    disc(context, "#d8ffa024", 0.7 * scatter(n + 20) - 0.55, 0.7 * scatter(n + 30) - 0.55, 0.26);
}

/** @type {Paint} */
function drum(context, color) {
  disc(context, SHADOW, 0.25, 0.25, 1);
  disc(context, color, 0, 0, 1);
  disc(context, SHADE, 0, 0, 0.75);
  disc(context, color, 0, 0, 0.6);
}

/** @type {(shape: string) => Paint} */
const solid = (shape) => (context, color) => {
  for (const [ink, at, radius] of /** @type {const} */ ([
    [SHADOW, 0.22, 1],
    [color, 0, 1],
    [SHINE, -0.15, 0.6],
  ])) {
    trace(context, shape, { x: at, y: at, heading: 0, alongPx: radius, acrossPx: radius });
    context.fillStyle = ink;
    context.fill();
  }
};

/** A tree is drawn by its crown, which is far wider than what one bumps into. @type {Record<string, [color: string, radiusM: number, paint: Paint, turns?: boolean]>} */
const KNOWN = {
  tree: ["#2f6b3a", 2.7, foliage],
  bush: ["#4f8a45", 0.85, foliage],
  rock: ["#8b8d90", 0.85, solid("hexagon")],
  bin: ["#46605a", 0.33, drum],
  barrel: ["#7a4a32", 0.37, drum],
  hydrant: ["#c8382e", 0.25, drum],
  lamp: ["#e8d48a", 0.3, drum],
  crate: [
    "#b58a4e",
    0.5,
    (context, color) => [slab(context, color, 1, 1), slab(context, SHADE, 0.72, 0.72)],
    true,
  ],
  bench: [
    "#8a6238",
    0.9,
    (context, color) => [slab(context, color, 0.36, 1), slab(context, SHADE, 0.1, 1, -0.26)],
    true,
  ],
  fence: [
    "#9a8262",
    1,
    (context, color) => [slab(context, color, 1, 0.07), disc(context, "#5e4c36", 0, 0, 0.16)],
    true,
  ],
};

/** @type {(name: string, kind?: import("./dummies.js").PropKind) => Art} */
export function artFor(name, kind) {
  const [color, radiusM, paint, turns = false] = Object.hasOwn(KNOWN, name)
    ? KNOWN[name]
    : ["#9a948a", kind?.radius_m ?? 0.5, solid(kind?.shape ?? "square"), true];
  const made = picture(SIDE_PX, (context) => {
    const scale = SIDE_PX / 2 / ROOM;
    context.setTransform(scale, 0, 0, scale, SIDE_PX / 2, SIDE_PX / 2);
    paint(context, kind?.color ?? color);
  });
  return { picture: made, reachM: radiusM * ROOM, turns, isTall: name === "tree" };
}
