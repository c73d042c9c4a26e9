/** Moving a body over the land: the twin of gameplay/physics/travel_kernels.py. */

import { deepestWall, footingAt, held, isSteep, length, MAX_SLOPE } from "./walls.js";

/** @import { Capsule, Land, Mover } from "./walls.js" */
/** @typedef {Mover & {vx: number, vy: number, vz: number, isGrounded: boolean, loose?: Loose}} Traveller */
/** @typedef {{spin: number, bounce: number, snapM: number}} Loose What is not on its feet has. */
/** @typedef {{land: Land, near: Capsule[], sizeM: [number, number]}} Surroundings */

const STRIDE = 0.8;
const LONGEST_STEP_M = 0.8;
const TOUCH_M = 1e-9;
const [LIFT_OFF_M_S, LEAST_BOUNCE_M_S] = [1, 1];

/** @param {Capsule} body */
export const inertiaPerKg = ({ halfM, radiusM }) => ((halfM + radiusM) ** 2 + radiusM ** 2) / 3;

/** @type {(body: Traveller, normalX: number, normalY: number, alongM?: number) => void} */
function meetWall(body, normalX, normalY, alongM = 0) {
  const closingMS = -(body.vx * normalX + body.vy * normalY);
  if (closingMS <= 0) return;
  const bounce = body.loose && closingMS >= LEAST_BOUNCE_M_S ? body.loose.bounce : 0;
  const changeMS = closingMS * (1 + bounce);
  body.vx += normalX * changeMS;
  body.vy += normalY * changeMS;
  const armM = alongM * (body.alongX * normalY - body.alongY * normalX);
  if (body.loose) body.loose.spin += (0.5 * changeMS * armM) / (inertiaPerKg(body) + armM * armM);
}

/** @type {(body: Traveller, riseX: number, riseY: number) => number} */
export function pressOnFloor(body, riseX, riseY) {
  const normalZ = 1 / Math.sqrt(1 + riseX * riseX + riseY * riseY);
  const closingMS = Math.max((riseX * body.vx + riseY * body.vy - body.vz) * normalZ, 0);
  body.vx -= riseX * normalZ * closingMS;
  body.vy -= riseY * normalZ * closingMS;
  body.vz += normalZ * closingMS;
  return closingMS;
}

/** @type {(body: Traveller, riseX: number, riseY: number) => void} */
function touchDown(body, riseX, riseY) {
  if (body.loose || isSteep(riseX, riseY)) {
    const reboundMS = pressOnFloor(body, riseX, riseY) * (body.loose?.bounce ?? 0);
    if (!body.isGrounded && reboundMS > LEAST_BOUNCE_M_S) body.vz += reboundMS;
  } else body.vz = 0;
}

/**
 * Its footing after a step: straight on, or else across a steep slope, or else where it was.
 * @type {(land: Land, body: Traveller, fromX: number, fromY: number, dz: number) => ReturnType<typeof footingAt>}
 */
function findFooting(land, body, fromX, fromY, dz) {
  const kneeM = body.z + body.stepM;
  for (let attempt = 0; ; attempt++) {
    const footing = footingAt(land, body.x, body.y, kneeM);
    const { floor, riseX, riseY } = footing;
    const [movedX, movedY] = [body.x - fromX, body.y - fromY];
    const climbM = movedX * riseX + movedY * riseY;
    if (attempt === 0 && floor > body.z + dz && climbM > 0 && isSteep(riseX, riseY)) {
      const slope = length(riseX, riseY);
      const [normalX, normalY] = [-riseX / slope, -riseY / slope];
      body.x += (normalX * climbM) / slope;
      body.y += (normalY * climbM) / slope;
      meetWall(body, normalX, normalY);
    } else if (attempt < 2 && floor > kneeM + length(movedX, movedY) * MAX_SLOPE) {
      [body.x, body.y, body.vx, body.vy] = [fromX, fromY, 0, 0];
    } else return footing;
  }
}

/** @type {(around: Surroundings, body: Traveller, dtS: number) => void} */
export function travel({ land, near, sizeM }, body, dtS) {
  const strideM = Math.min(body.radiusM * STRIDE, LONGEST_STEP_M);
  const steps = Math.max(Math.ceil(length(body.vx * dtS, body.vy * dtS) / strideM), 1);
  let [dx, dy] = [(body.vx * dtS) / steps, (body.vy * dtS) / steps];
  const dz = (body.vz * dtS) / steps;
  for (let step = 0; step < steps; step++) {
    const { x: fromX, y: fromY } = body;
    [body.x, body.y] = [fromX + dx, fromY + dy];
    for (let round = 0; round < 3; round++) {
      const [depthM, normalX, normalY, alongM] = deepestWall(land, near, body);
      if (depthM <= TOUCH_M) break;
      body.x += normalX * Math.min(depthM, strideM);
      body.y += normalY * Math.min(depthM, strideM);
      const intoM = Math.min(dx * normalX + dy * normalY, 0);
      [dx, dy] = [dx - normalX * intoM, dy - normalY * intoM];
      meetWall(body, normalX, normalY, alongM);
    }
    if (body.x < 0 || body.x > sizeM[0]) [body.x, body.vx] = [held(body.x, 0, sizeM[0]), 0];
    if (body.y < 0 || body.y > sizeM[1]) [body.y, body.vy] = [held(body.y, 0, sizeM[1]), 0];

    const { floor, roof, riseX, riseY, isBuried } = findFooting(land, body, fromX, fromY, dz);
    body.isBuried = isBuried;
    body.z += dz;
    if (body.z + body.heightM > roof)
      [body.z, body.vz] = [roof - body.heightM, Math.min(body.vz, 0)];
    const leavingMS = body.vz - (riseX * body.vx + riseY * body.vy);
    const holdsOn = !isSteep(riseX, riseY) && (!body.loose || leavingMS < LIFT_OFF_M_S);
    if (body.z <= floor) {
      touchDown(body, riseX, riseY);
      [body.z, body.isGrounded] = [floor, true];
    } else if (body.isGrounded && holdsOn && body.z - floor <= (body.loose?.snapM ?? body.stepM)) {
      body.z = floor;
    } else body.isGrounded = false;
  }
}
