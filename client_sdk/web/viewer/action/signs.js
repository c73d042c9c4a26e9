/** The marks that the main picture and the minimap share. Sizes are in the context's pixels. */

import { trace } from "../drawing/shapes.js";

export const INK = "#0a0f1a";
const ROUTE = "#c792ff";
const FLASH_MS = 260;

/** Which of a siren's two lamps is lit. @param {number} nowMs */
export const sirenPhase = (nowMs) => Math.floor(nowMs / FLASH_MS) % 2;
export const SIREN = ["255 50 50", "60 130 255"];

/** @type {(context: CanvasRenderingContext2D, shape: string, x: number, y: number, radius: number, color: string, heading?: number) => void} */
export function drawPin(context, shape, x, y, radius, color, heading = 0) {
  trace(context, shape, { x, y, heading, alongPx: radius, acrossPx: radius });
  Object.assign(context, { fillStyle: "gold", strokeStyle: INK, lineWidth: radius / 2 });
  context.fillStyle = color; // which may be text that is no colour
  context.lineJoin = "round";
  context.stroke();
  context.fill();
}

/**
 * From the point of a route that is nearest to the player, since the server trims it only now and then.
 * @param {number[] | null} route
 * @param {{x: number, y: number}} at
 */
export function routeAhead(route, at) {
  let [leastM, ahead] = [Infinity, /** @type {number[]} */ ([])];
  for (let n = 0; route && n < Math.min(route.length - 2, 12); n += 2) {
    const [x, y, dx, dy] = [
      route[n],
      route[n + 1],
      route[n + 2] - route[n],
      route[n + 3] - route[n + 1],
    ];
    const along = ((at.x - x) * dx + (at.y - y) * dy) / (dx * dx + dy * dy || 1);
    const share = Math.min(Math.max(along, 0), 1);
    const offM = Math.hypot(x + dx * share - at.x, y + dy * share - at.y);
    if (offM < leastM)
      [leastM, ahead] = [offM, [x + dx * share, y + dy * share, ...route.slice(n + 2)]];
  }
  return ahead;
}

/** @type {(context: CanvasRenderingContext2D, route: number[], toX: (x: number) => number, toY: (y: number) => number, width: number, isEdged: boolean) => void} */
export function drawRoute(context, route, toX, toY, width, isEdged) {
  context.beginPath();
  for (let n = 0; n < route.length; n += 2) context.lineTo(toX(route[n]), toY(route[n + 1]));
  Object.assign(context, { lineJoin: "round", strokeStyle: INK, lineWidth: 1.6 * width });
  if (isEdged) context.stroke();
  Object.assign(context, { strokeStyle: ROUTE, lineWidth: width });
  context.stroke();
}

/**
 * A point, or where the line to it from a place within a box leaves that box.
 * @type {(x: number, y: number, box: {left: number, top: number, right: number, bottom: number}, from: {x: number, y: number}) => {x: number, y: number, isOutside: boolean, heading: number}}
 */
export function heldWithin(x, y, { left, top, right, bottom }, from) {
  const [dx, dy] = [x - from.x, y - from.y];
  const [edgeX, edgeY] = [dx < 0 ? left : right, dy < 0 ? top : bottom];
  const out = Math.max(dx / (edgeX - from.x), dy / (edgeY - from.y), 1);
  return {
    x: from.x + dx / out,
    y: from.y + dy / out,
    isOutside: out > 1,
    heading: Math.atan2(-dy, dx),
  };
}
