/** What stands in a character's way: the twin of gameplay/physics/wall_kernels.py. */

/**
 * @typedef {object} Land The part of a `Ground` that a character feels.
 * @property {(x: number, y: number) => boolean} isReady
 * @property {(x: number, y: number) => number} height
 * @property {(layer: string, x: number, y: number) => number} read
 * @property {(x: number, y: number, z: number) => [number, number]} span
 */
/**
 * @typedef {object} Capsule Upright, with a spine that reaches `halfM` each way from its centre.
 * @property {number} x
 * @property {number} y
 * @property {number} z
 * @property {number} heightM
 * @property {number} radiusM
 * @property {number} halfM
 * @property {number} alongX
 * @property {number} alongY
 */
/** @typedef {Capsule & {stepM: number, isBuried: boolean}} Mover */

export const MAX_SLOPE = 1;
const BLOCKED = 0;
const INSIDE_M = 0.01;

/** @type {(value: number, low: number, high: number) => number} */
export const held = (value, low, high) => (value > low ? Math.min(value, high) : low);
/** Not hypot, whose last digit differs from Python's. @type {(x: number, y: number) => number} */
export const length = (x, y) => Math.sqrt(x * x + y * y);
/** @type {(riseX: number, riseY: number) => boolean} */
export const isSteep = (riseX, riseY) => riseX * riseX + riseY * riseY > MAX_SLOPE * MAX_SLOPE;
/** @param {number} metres */
const cellOf = (metres) => (metres > 0 ? Math.trunc(metres) : 0);

/** The shortest way from b's spine to a's, and where on a's. @type {(a: Capsule, b: Capsule) => [number, number, number]} */
function betweenSpines(a, b) {
  const [dx, dy] = [a.x - b.x, a.y - b.y];
  const cosine = a.alongX * b.alongX + a.alongY * b.alongY;
  const [onA, onB] = [dx * a.alongX + dy * a.alongY, dx * b.alongX + dy * b.alongY];
  const skew = 1 - cosine * cosine;
  let s = held(skew > 1e-6 ? (cosine * onB - onA) / skew : -onA / 2, -a.halfM, a.halfM);
  const t = held(onB + s * cosine, -b.halfM, b.halfM);
  s = held(t * cosine - onA, -a.halfM, a.halfM);
  return [dx + s * a.alongX - t * b.alongX, dy + s * a.alongY - t * b.alongY, s];
}

/** @type {(land: Land, body: Mover, x: number, y: number) => boolean} */
function isWall(land, body, x, y) {
  const [kneeM, landM] = [body.z + body.stepM, land.height(body.x, body.y)];
  const [floor, roof] = land.span(x, y, kneeM);
  if (floor <= kneeM) return roof < Math.max(floor, body.z) + body.heightM;
  if (kneeM < landM) return true;
  const mostM = length(x - body.x, y - body.y) * MAX_SLOPE;
  return floor > kneeM + Math.min(land.height(x, y) - landM, mostM);
}

/**
 * How deep it is in what it is deepest in, the way out, and where on its spine that touches.
 * @type {(land: Land, near: Capsule[], body: Mover) => [depthM: number, x: number, y: number, alongM: number]}
 */
export function deepestWall(land, near, body) {
  let [depthM, normalX, normalY, alongM] = [0, 0, 0, 0];
  const { x, y, radiusM, halfM, alongX, alongY } = body;
  const [wideM, tallM] = [Math.abs(alongX) * halfM + radiusM, Math.abs(alongY) * halfM + radiusM];
  for (let j = cellOf(y - tallM); j <= cellOf(y + tallM); j++) {
    for (let i = cellOf(x - wideM); i <= cellOf(x + wideM); i++) {
      const isOpen = land.read("walk", i, j) !== BLOCKED && land.read("top", i, j) === 0;
      if ((isOpen && !body.isBuried) || (i === cellOf(x) && j === cellOf(y))) continue;
      let [nearX, nearY, s] = [i + 0.5, j + 0.5, 0];
      for (let round = 0; round < 3; round++) {
        s = held((nearX - x) * alongX + (nearY - y) * alongY, -halfM, halfM);
        [nearX, nearY] = [held(x + s * alongX, i, i + 1), held(y + s * alongY, j, j + 1)];
      }
      let [outX, outY] = [x + s * alongX - nearX, y + s * alongY - nearY];
      const awayM = length(outX, outY);
      if (radiusM - awayM <= depthM) continue;
      nearX = held(nearX, i + INSIDE_M, i + 1 - INSIDE_M);
      nearY = held(nearY, j + INSIDE_M, j + 1 - INSIDE_M);
      if (land.isReady(i, j) && !isWall(land, body, nearX, nearY)) continue;
      if (awayM < 1e-9) [outX, outY] = [x - (i + 0.5), y - (j + 0.5)];
      const outM = length(outX, outY);
      [depthM, normalX, normalY, alongM] = [radiusM - awayM, outX / outM, outY / outM, s];
    }
  }
  for (const it of near) {
    if (body.z + body.stepM >= it.z + it.heightM || body.z + body.heightM <= it.z) continue;
    const [outX, outY, s] = betweenSpines(body, it);
    const awayM = length(outX, outY);
    if (radiusM + it.radiusM - awayM <= depthM) continue;
    [depthM, alongM] = [radiusM + it.radiusM - awayM, s];
    [normalX, normalY] = awayM > 1e-9 ? [outX / awayM, outY / awayM] : [-it.alongY, it.alongX];
  }
  return [depthM, normalX, normalY, alongM];
}

/**
 * The floors of caves and the tops of obstacles count as level.
 * @param {Land} land
 * @param {number} x
 * @param {number} y
 * @param {number} z
 */
export function footingAt(land, x, y, z) {
  const [floor, roof] = land.span(x, y, z);
  const landM = land.height(x, y);
  if (floor !== landM) return { floor, roof, riseX: 0, riseY: 0, isBuried: floor < landM };
  // Points inside the cell give its corners exactly, and need no other tile.
  const [i, j] = [cellOf(x), cellOf(y)];
  const corner = land.height(i, j);
  const [east, north] = [land.height(i + 0.5, j) - corner, land.height(i, j + 0.5) - corner];
  const twist = 4 * (land.height(i + 0.5, j + 0.5) - corner - east - north);
  const [across, up] = [x - Math.floor(x), y - Math.floor(y)];
  const riseX = 2 * east * (1 - up) + (2 * east + twist) * up;
  const riseY = 2 * north * (1 - across) + (2 * north + twist) * across;
  return { floor, roof, riseX, riseY, isBuried: false };
}
