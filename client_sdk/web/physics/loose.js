/** One step of a body that is not on its feet: the twin of `_push` in motion_kernels.py. */

import { capsuleOf, GRAVITY_M_S2, ON_FLOOR_M } from "./character.js";
import { inertiaPerKg, pressOnFloor, travel } from "./travel.js";
import { footingAt, held } from "./walls.js";

/** @import { Fields } from "./character.js" */
/** @import { Surroundings } from "./travel.js" */

const ROLLING_SNAP_M = 0.1;
const BOBBING_DRAG = 5;
const TURN = 2 * Math.PI;

/** @type {(around: Surroundings, transform: Fields, body: Fields, dtS: number) => void} */
export function stepLooseBody(around, transform, body, dtS) {
  const [{ land }, { x, y }] = [around, transform];
  if (body.mode !== "dynamic" || !land.isReady(x, y)) return;
  const stepM = Math.min(body.step_m, body.height_m / 2);
  const { floor, riseX, riseY, isBuried } = footingAt(land, x, y, transform.z + stepM);
  const z = Math.max(transform.z, floor);
  const levelM = land.read("water", x, y);
  const wet = levelM > floor && !isBuried ? held((levelM - z) / body.height_m, 0, 1) : 0;

  const liftMS2 = GRAVITY_M_S2 * (body.buoyancy * wet - body.gravity);
  const slowing = 1 + (body.drag + body.water_drag * wet) * dtS;
  const bobbing = wet > 0 && wet < 1 ? BOBBING_DRAG * dtS : 0;
  const snapM = liftMS2 < 0 ? ROLLING_SNAP_M : 0;
  const loose = { spin: body.spin / slowing, bounce: body.bounce, snapM };
  const it = {
    ...{ ...capsuleOf(transform, body), z, stepM, isBuried, loose },
    vx: body.vx / slowing,
    vy: body.vy / slowing,
    vz: (body.vz + liftMS2 * dtS) / (slowing + bobbing),
    isGrounded: z <= floor + ON_FLOOR_M,
  };
  let gripMS = it.isGrounded ? body.friction * pressOnFloor(it, riseX, riseY) : 0;
  const speedMS = Math.sqrt(it.vx * it.vx + it.vy * it.vy + it.vz * it.vz);
  const isStill = speedMS < 0.005 && Math.abs(loose.spin) < 0.005;
  if (wet > 0 && Math.abs(liftMS2) < 0.05 && isStill) gripMS = 1;
  if (gripMS > 0) {
    const kept = speedMS > gripMS ? 1 - gripMS / speedMS : 0;
    [it.vx, it.vy, it.vz] = [it.vx * kept, it.vy * kept, it.vz * kept];
    const grip = gripMS / Math.sqrt(inertiaPerKg(it));
    loose.spin -= held(loose.spin, -grip, grip);
  }
  if (loose.spin) {
    const turned = transform.heading + loose.spin * dtS + Math.PI;
    transform.heading = turned - TURN * Math.floor(turned / TURN) - Math.PI;
    [it.alongX, it.alongY] = [Math.cos(transform.heading), Math.sin(transform.heading)];
  }
  travel(around, it, dtS);
  Object.assign(transform, { x: it.x, y: it.y, z: it.z });
  Object.assign(body, { vx: it.vx, vy: it.vy, vz: it.vz, spin: loose.spin });
  Object.assign(body, { wet, is_grounded: it.isGrounded });
}
