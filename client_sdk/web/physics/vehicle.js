/**
 * A vehicle that a player steers: the twin of gameplay/vehicles/motion_kernels.py and of
 * `drive_by_input`. tests/kits/vehicles/test_browser_driving.py holds the two together.
 */

import { stepLooseBody } from "./loose.js";
import { held, length } from "./walls.js";

/** @import { Fields } from "./character.js" */
/** @import { Surroundings } from "./travel.js" */
/** @typedef {{transform: Fields, body: Fields, chassis: Fields}} VehicleNodes */

const [CAR, BOAT, HELICOPTER, PLANE, SUBMARINE] = [0, 1, 2, 3, 4];
const [COASTING, REVERSE_SHARE] = [0.12, 0.25];
const [YAW_RAD_S2, ROTOR_YAW_RAD_S] = [10, 1.6];
const [SIDE_GRIP, FLOODED, AT_REST_M_S] = [1.4, 0.6, 0.05];
const SEAT_HEIGHT_M = 0.3;

/** @type {(value: number, most: number) => number} */
const limited = (value, most) => held(value, -most, most);

/** @type {(nodes: VehicleNodes, input: Fields) => {wantMS: number, steer: number, climb: number, braking: number}} */
function controlsOf({ body, chassis }, input) {
  const [x, y, jump, sprint] = ["x", "y", "jump", "sprint"].map((name) =>
    limited(Number(input[name] ?? 0), 1),
  );
  const isBraking = jump !== 0 && !chassis.climb_m_s;
  let wantMS = isBraking ? 0 : y * chassis.top_m_s;
  if (chassis.motion === PLANE && !body.is_grounded && y >= 0)
    wantMS = Math.max(wantMS, 1.2 * chassis.stall_m_s);
  return { wantMS, steer: -x, climb: jump - sprint, braking: isBraking || y < 0 ? 1 : COASTING };
}

/** @type {(chassis: Fields, speedMS: number, controls: ReturnType<typeof controlsOf>, dtS: number) => number} */
function nextSpeed({ top_m_s: topMS, accel_m_s2, brake_m_s2 }, speedMS, controls, dtS) {
  let wantMS = held(controls.wantMS, -REVERSE_SHARE * topMS, topMS);
  if (wantMS * speedMS < 0 && Math.abs(speedMS) > AT_REST_M_S) wantMS = 0;
  const rate =
    Math.abs(wantMS) > Math.abs(speedMS)
      ? accel_m_s2 * (1 - (0.7 * Math.abs(speedMS)) / topMS)
      : brake_m_s2 * controls.braking;
  return speedMS + limited(wantMS - speedMS, rate * dtS);
}

/** @param {VehicleNodes} nodes */
function hasPurchase({ body, chassis: { motion } }) {
  if (motion === CAR) return body.is_grounded && body.wet < FLOODED;
  return motion === BOAT || motion === SUBMARINE ? body.wet > 0.1 : body.wet < FLOODED;
}

/** @type {(nodes: VehicleNodes, input: Fields, dtS: number) => void} */
function answerControls(nodes, input, dtS) {
  const [{ transform, body, chassis }, controls] = [nodes, controlsOf(nodes, input)];
  [body.friction, body.gravity] = [1, 1];
  if (!hasPurchase(nodes)) return;
  const [{ motion, grip_m_s2: gripMS2 }, { steer, climb }] = [chassis, controls];
  const [cos, sin] = [Math.cos(transform.heading), Math.sin(transform.heading)];
  let speedMS = nextSpeed(chassis, body.vx * cos + body.vy * sin, controls, dtS);
  let slipMS = body.vy * cos - body.vx * sin;
  slipMS -= limited(slipMS, SIDE_GRIP * gripMS2 * dtS);
  const bend = Math.min(1 / chassis.turn_m, gripMS2 / Math.max(speedMS * speedMS, 1));
  let [spin, lift] = [steer * speedMS * bend, 0];
  if (motion === HELICOPTER) {
    lift = body.is_grounded && climb <= 0 ? 0 : 1;
    spin = steer * Math.min(ROTOR_YAW_RAD_S, gripMS2 / Math.max(Math.abs(speedMS), 1)) * lift;
    speedMS *= lift;
  } else if (motion === PLANE) {
    lift = held(speedMS / Math.max(chassis.stall_m_s, 1), 0, 1) ** 2;
    if (body.is_grounded && Math.abs(speedMS) < 6) spin = (steer * speedMS) / body.length_m;
  }
  if (lift === 1 || (motion === SUBMARINE && (climb < 0 || body.wet > 0.9)))
    body.vz += limited(climb * chassis.climb_m_s - body.vz, 12 * dtS);
  body.gravity = 1 - lift;
  body.spin += limited(spin - body.spin, YAW_RAD_S2 * dtS);
  [body.vx, body.vy] = [speedMS * cos - slipMS * sin, speedMS * sin + slipMS * cos];
  const isHeld = controls.wantMS === 0 && length(body.vx, body.vy) < AT_REST_M_S;
  body.friction = isHeld && body.is_grounded ? 1 : 0;
}

/** Applies one input. @type {(around: Surroundings, nodes: VehicleNodes, input: Fields, dtS: number) => void} */
export function stepVehicle(around, nodes, input, dtS) {
  answerControls(nodes, input, dtS);
  stepLooseBody(around, nodes.transform, nodes.body, dtS);
}

/** The pose of whoever is in seat 0. @param {VehicleNodes} nodes */
export function driversPose({ transform: { x, y, z, heading }, body }) {
  const [aheadM, leftM] = [0.1 * body.length_m, 0.2 * body.width_m];
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  const [dx, dy] = [cos * aheadM - sin * leftM, sin * aheadM + cos * leftM];
  return { x: x + dx, y: y + dy, z: z + SEAT_HEIGHT_M, heading };
}
