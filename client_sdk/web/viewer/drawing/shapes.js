/** The shapes that a look can name. Each points along +x and fits in a circle of radius 1. */

const TAU = 2 * Math.PI;

/** @typedef {readonly (readonly [number, number])[]} Corners */

/**
 * @param {number} count
 * @param {(index: number) => number} radius
 * @returns {Corners}
 */
function around(count, radius = () => 1) {
  return Array.from({ length: count }, (_, n) => {
    const angle = (TAU * n) / count;
    return [radius(n) * Math.cos(angle), radius(n) * Math.sin(angle)];
  });
}

const ARM = 0.34;

/** @type {Record<string, Corners>} */
const CORNERS = {
  arrow: [
    [1, 0],
    [-0.85, 0.8],
    [-0.4, 0],
    [-0.85, -0.8],
  ],
  cross: [
    [1, ARM],
    [ARM, ARM],
    [ARM, 1],
    [-ARM, 1],
    [-ARM, ARM],
    [-1, ARM],
    [-1, -ARM],
    [-ARM, -ARM],
    [-ARM, -1],
    [ARM, -1],
    [ARM, -ARM],
    [1, -ARM],
  ],
  diamond: around(4),
  hexagon: around(6),
  square: [
    [1, 1],
    [-1, 1],
    [-1, -1],
    [1, -1],
  ],
  star: around(10, (n) => (n % 2 ? 0.48 : 1)),
  triangle: [
    [1, 0],
    [-0.8, 0.8],
    [-0.8, -0.8],
  ],
};

/**
 * @typedef {object} Outline Where a shape is on the screen. Its sizes are from the centre.
 * @property {number} x
 * @property {number} y
 * @property {number} heading
 * @property {number} alongPx
 * @property {number} acrossPx
 */

/**
 * Begin a path, and make it this shape.
 * @param {CanvasRenderingContext2D} context
 * @param {string} shape
 * @param {Outline} outline
 */
export function trace(context, shape, { x, y, heading, alongPx, acrossPx }) {
  const corners = CORNERS[shape];
  context.beginPath();
  if (!corners) {
    if (alongPx === acrossPx) context.arc(x, y, alongPx, 0, TAU);
    else context.ellipse(x, y, alongPx, acrossPx, -heading, 0, TAU);
    return;
  }
  const cos = Math.cos(heading);
  const sin = -Math.sin(heading); // the screen's y runs down
  for (const corner of corners) {
    const forward = corner[0] * alongPx;
    const side = corner[1] * acrossPx;
    context.lineTo(x + forward * cos - side * sin, y + forward * sin + side * cos);
  }
  context.closePath();
}

/**
 * Add a circle to the current path.
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function traceCircle(context, x, y, radius) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, TAU);
}
