/** Vehicles from above. Each is painted in metres, about its middle and facing +x. */

import { oval, slab } from "./bodies.js";
import { INK } from "./signs.js";

/** Its sizes are from the middle. @typedef {{color: string, along: number, across: number, model: string, isWreck: boolean, isRunning: boolean}} Machine */
/** @typedef {(context: CanvasRenderingContext2D, machine: Machine, nowMs: number) => void} Painter */

const GLASS = "#1c2836";
const VAN_FROM_M = 5.1;
const SHINE = "rgb(255 255 255 / 0.16)";

/** @type {(context: CanvasRenderingContext2D, color: string, back: number, front: number, across: number, round: number | number[]) => void} */
function hull(context, color, back, front, across, round) {
  context.fillStyle = color;
  context.beginPath();
  context.roundRect(back, -across, front - back, 2 * across, round);
  context.fill();
}

/** @type {Painter} */
function paintCar(context, { color, along, across, model, isWreck }) {
  hull(context, "rgb(0 0 0 / 0.25)", -along - 0.15, along + 0.15, across + 0.18, 0.6);
  hull(context, color, -along, along, across, [0.3, 0.55, 0.55, 0.3]);
  context.stroke();
  const isPolice = model.includes("police") && !isWreck;
  if (2 * along < VAN_FROM_M) {
    hull(context, GLASS, -0.68 * along, 0.46 * along, 0.84 * across, 0.4);
    hull(context, isPolice ? "#f2f4f8" : color, -0.46 * along, 0.16 * along, 0.72 * across, 0.15);
  } else {
    hull(context, GLASS, along - 1.5, along - 0.8, 0.86 * across, [0, 0.3, 0.3, 0]);
    hull(context, SHINE, 0.2 - along, along - 1.9, 0.8 * across, 0.1);
  }
  for (const side of isWreck ? [] : [-1, 1]) {
    slab(context, "#fff6cf", along - 0.25, 0.6 * across * side, 0.2, 0.36);
    slab(context, "#c01d1d", -along, 0.62 * across * side, 0.15, 0.4);
    if (isPolice) slab(context, side < 0 ? "#e33" : "#37f", -0.45, 0.3 * side, 0.32, 0.6);
  }
}

/** @type {Painter} */
function paintBoat(context, { color, along, across }) {
  context.fillStyle = color;
  context.beginPath();
  context.moveTo(-along, -0.85 * across);
  context.quadraticCurveTo(0.5 * along, -1.4 * across, along, 0);
  context.quadraticCurveTo(0.5 * along, 1.4 * across, -along, 0.85 * across);
  context.closePath();
  context.fill();
  context.stroke();
  hull(context, "#9a7448", -0.85 * along, 0, 0.62 * across, 0.1);
  hull(context, GLASS, 0, 0.2 * along, 0.62 * across, [0, 0.4, 0.4, 0]);
}

/** @type {Painter} */
function paintHelicopter(context, { color, along, across, isRunning }, nowMs) {
  slab(context, color, -along, 0, along, 0.4);
  slab(context, color, -0.95 * along, 0, 0.5, 1.7 * across);
  oval(context, color, 0.3 * along, 0, 0.5 * along, across, true);
  oval(context, GLASS, 0.58 * along, 0, 0.18 * along, 0.68 * across);
  context.translate(0.25 * along, 0);
  if (isRunning) oval(context, SHINE, 0, 0, along, along);
  context.rotate(isRunning ? nowMs / 45 : 0.6);
  slab(context, "rgb(20 22 28 / 0.8)", -along, 0, 2 * along, 0.28);
  slab(context, "rgb(20 22 28 / 0.8)", -0.14, 0, 0.28, 2 * along);
}

/** @type {Painter} */
function paintPlane(context, { color, along }) {
  oval(context, color, 0.2 * along, 0, 0.2 * along, 1.15 * along, true);
  oval(context, color, -0.85 * along, 0, 0.11 * along, 0.42 * along, true);
  oval(context, color, 0, 0, along, 0.16 * along, true);
  oval(context, GLASS, 0.42 * along, 0, 0.18 * along, 0.11 * along);
}

/** @type {Painter} */
function paintSubmarine(context, { color, along, across }) {
  slab(context, color, -0.95 * along, 0, 0.12 * along, 2.2 * across);
  oval(context, color, 0, 0, along, across, true);
  oval(context, GLASS, 0.2 * along, 0, 0.2 * along, 0.35 * across);
}

/** By `chassis.motion`. */
const PAINTERS = [paintCar, paintBoat, paintHelicopter, paintPlane, paintSubmarine];

/** @type {(context: CanvasRenderingContext2D, motion: number, machine: Machine, nowMs: number) => void} */
export function paintVehicle(context, motion, machine, nowMs) {
  Object.assign(context, { strokeStyle: INK, lineWidth: 0.07 });
  (PAINTERS[motion] ?? paintCar)(context, machine, nowMs);
}
