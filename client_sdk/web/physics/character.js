/**
 * The character controller: the twin of gameplay/physics/motion_kernels.py, for a player who is on
 * their feet. tests/kits/physics/character_vectors.json holds the two together.
 */

import { travel } from "./travel.js";
import { footingAt, held, isSteep, length } from "./walls.js";

/** @import { Surroundings, Traveller } from "./travel.js" */
/** @import { Capsule, Land } from "./walls.js" */
/** The fields of a node, by the server's names. @typedef {Record<string, any>} Fields */
/** @typedef {{transform: Fields, body: Fields, character: Fields}} Nodes */

export const GRAVITY_M_S2 = 9.81;
const MOST_M_S = 150;
const [GROUND_M_S2, WATER_M_S2, AIR_M_S2] = [40, 10, 4];
const SWIM_DEPTH = 0.7;
const SURFACING_M_S = 2;
export const ON_FLOOR_M = 1e-6;
export const HEAVY = 4;

/** The land of a game that has none. @type {Land} */
export const LEVEL_LAND = {
  isReady: () => true,
  height: () => 0,
  read: (layer) => (layer === "walk" ? 1 : 0),
  span: () => [0, Infinity],
};

/** @type {(transform: Fields, body: Fields) => Capsule} */
export function capsuleOf({ x, y, z, heading }, body) {
  const radiusM = body.width_m / 2;
  const halfM = Math.max(body.length_m / 2 - radiusM, 0);
  const [alongX, alongY] = halfM ? [Math.cos(heading), Math.sin(heading)] : [1, 0];
  return { x, y, z, heightM: body.height_m, radiusM, halfM, alongX, alongY };
}

/** @type {(nodes: Nodes, mover: Traveller, input: Fields, at: {floor: number, waterM: number, isFirm: boolean}, dtS: number) => void} */
function steer({ transform, body, character }, mover, input, { floor, waterM, isFirm }, dtS) {
  const floatM = waterM - SWIM_DEPTH * mover.heightM;
  const isSwimming = floatM > floor && mover.z <= floatM + 0.05;
  character.stance = isSwimming ? "swimming" : "upright";
  let [wishX, wishY] = [Number(input.x ?? 0), Number(input.y ?? 0)];
  const wished = length(wishX, wishY);
  if (wished > 0) {
    const paceMS = input.sprint ? character.sprint_m_s : character.walk_m_s;
    const scale = (isSwimming ? character.swim_m_s : paceMS) / Math.max(wished, 1);
    transform.heading = Math.atan2(wishY, wishX);
    [wishX, wishY] = [wishX * scale, wishY * scale];
  }

  const gripMS = (isSwimming ? WATER_M_S2 : isFirm ? GROUND_M_S2 : wished > 0 ? AIR_M_S2 : 0) * dtS;
  const offMS = length(wishX - mover.vx, wishY - mover.vy);
  if (offMS <= gripMS) [mover.vx, mover.vy] = [wishX, wishY];
  else {
    mover.vx += (wishX - mover.vx) * (gripMS / offMS);
    mover.vy += (wishY - mover.vy) * (gripMS / offMS);
  }

  if (input.jump && (isSwimming ? mover.z >= floatM - 0.05 : isFirm)) {
    [mover.vz, mover.isGrounded] = [character.jump_m_s, false];
  } else if (isSwimming) {
    const wantedMS = held((floatM - mover.z) / dtS, -SURFACING_M_S, SURFACING_M_S);
    mover.vz += held(wantedMS - mover.vz, -GROUND_M_S2 * dtS, GROUND_M_S2 * dtS);
    mover.isGrounded = false;
  } else if (isFirm) mover.vz = 0;
  else mover.vz = held(mover.vz - GRAVITY_M_S2 * body.gravity * dtS, -MOST_M_S, MOST_M_S);
}

/** Whether the controller moves it, which it does not while it is down or seated. @param {Nodes} nodes */
export function isOnFeet({ body, character }) {
  return body.mode === "dynamic" && ["upright", "swimming"].includes(character.stance);
}

/** Applies one input. @type {(around: Surroundings, nodes: Nodes, input: Fields, dtS: number) => void} */
export function stepCharacter(around, nodes, input, dtS) {
  const [{ land }, { transform, body }] = [around, nodes];
  const { x, y } = transform;
  if (!isOnFeet(nodes) || !land.isReady(x, y)) return;
  const stepM = Math.min(body.step_m, body.height_m / 2);
  const { floor, riseX, riseY, isBuried } = footingAt(land, x, y, transform.z + stepM);
  const z = Math.max(transform.z, floor);
  const { vx, vy, vz } = body;
  const isGrounded = z <= floor + ON_FLOOR_M && vz <= 0;
  const mover = { ...capsuleOf(transform, body), z, stepM, isBuried, vx, vy, vz, isGrounded };
  const levelM = land.read("water", x, y);
  const waterM = levelM > floor && !isBuried ? levelM : -Infinity;
  body.wet = held((waterM - z) / body.height_m, 0, 1);

  steer(nodes, mover, input, { floor, waterM, isFirm: isGrounded && !isSteep(riseX, riseY) }, dtS);
  travel(around, mover, dtS);
  Object.assign(transform, { x: mover.x, y: mover.y, z: mover.z });
  Object.assign(body, { vx: mover.vx, vy: mover.vy, vz: mover.vz, is_grounded: mover.isGrounded });
}
