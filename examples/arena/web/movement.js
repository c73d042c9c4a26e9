/** The predicted systems of game.py, `move` and `shoot`, for one fighter. */

export const SIZE_M = 40;
const SPEED_M_S = 7;
export const FIGHTER_RADIUS_M = 0.6;
export const PILLAR_RADIUS_M = 1.6;
export const COOLDOWN_TICKS = 7;
export const RANGE_M = 30;
export const PILLARS = [[20, 20], [10, 10], [30, 10], [10, 30], [30, 30], [20, 7], [20, 33], [7, 20], [33, 20]];

/** @param {number} m */
const withinWalls = (m) => Math.min(Math.max(m, FIGHTER_RADIUS_M), SIZE_M - FIGHTER_RADIUS_M);

/** @type {import("/overworld/index.js").Step} */
export function step({ transform, vitals, gun }, pad, dtS) {
  const isUp = vitals.health > 0;
  const strideM = isUp ? (SPEED_M_S * dtS) / Math.max(Math.hypot(pad.x, pad.y), 1) : 0;
  let [x, y] = [transform.x + pad.x * strideM, transform.y + pad.y * strideM];
  for (const [pillarX, pillarY] of PILLARS) {
    const apartM = Math.max(Math.hypot(x - pillarX, y - pillarY), 1e-6);
    const push = Math.max((PILLAR_RADIUS_M + FIGHTER_RADIUS_M) / apartM - 1, 0);
    [x, y] = [x + (x - pillarX) * push, y + (y - pillarY) * push];
  }
  Object.assign(transform, { x: withinWalls(x), y: withinWalls(y), heading: pad.aim });

  const cooldownTicks = Math.max(gun.cooldown_ticks - 1, 0);
  gun.cooldown_ticks = pad.fire && isUp && cooldownTicks === 0 ? COOLDOWN_TICKS : cooldownTicks;
}
