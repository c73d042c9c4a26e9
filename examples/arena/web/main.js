/** The viewer, with the arena's own prediction, tracers and scores. */

import { startViewer } from "/overworld/viewer/viewer.js";
import { FIGHTER_RADIUS_M, PILLAR_RADIUS_M, PILLARS, RANGE_M, SIZE_M, step } from "./movement.js";

const FADE_MS = 250;
const MOST_SCORES = 5;

/** @type {{x: number, y: number, aim: number, lengthM: number, color: string, atMs: number}[]} */
let tracers = [];
/** @type {{victim: any, atMs: number}[]} */
let hits = [];
let cooldownTicks = 0;

export const { client } = startViewer({ step, onDraw });

client.on("event", ({ by, victim, aim, length_m: lengthM }) => {
  if (document.hidden) return; // no frame would clear them
  const atMs = performance.now();
  if (victim) hits.push({ victim, atMs });
  if (by && by !== client.me) tracers.push({ ...client.drawn(by), aim, lengthM, color: "tomato", atMs });
});
setInterval(showScores, 200);

/** @type {(context: CanvasRenderingContext2D, view: {nowMs: number}) => void} */
function onDraw(context, { nowMs }) {
  traceOwnShot(nowMs);
  tracers = tracers.filter(({ atMs }) => nowMs - atMs < FADE_MS);
  hits = hits.filter(({ victim, atMs }) => victim.alive && nowMs - atMs < FADE_MS);
  context.rect(0, 0, SIZE_M, SIZE_M);
  context.clip();
  context.fillStyle = "#0a0f1ab0";
  for (const fighter of client.world.all("Fighter").filter(({ vitals }) => vitals.health === 0)) {
    const { x, y } = client.drawn(fighter);
    context.beginPath();
    context.arc(x, y, 1.3 * FIGHTER_RADIUS_M, 0, 2 * Math.PI);
    context.fill();
  }
  context.lineWidth = 0.12;
  for (const { x, y, aim, lengthM, color, atMs } of tracers) {
    context.globalAlpha = Math.min(1 - (nowMs - atMs) / FADE_MS, 1);
    context.strokeStyle = color;
    context.beginPath();
    for (const m of [Math.min(FIGHTER_RADIUS_M, lengthM), lengthM]) {
      context.lineTo(x + m * Math.cos(aim), y + m * Math.sin(aim));
    }
    context.stroke();
  }
  context.strokeStyle = "white";
  for (const { victim, atMs } of hits) {
    const [{ x, y }, age] = [client.drawn(victim), Math.max((nowMs - atMs) / FADE_MS, 0)];
    context.globalAlpha = 1 - age;
    context.beginPath();
    context.arc(x, y, FIGHTER_RADIUS_M + age, 0, 2 * Math.PI);
    context.stroke();
  }
}

/**
 * The cooldown is predicted, so the player's own tracer need not wait for the server.
 * @param {number} atMs
 */
function traceOwnShot(atMs) {
  const { me } = client;
  const before = cooldownTicks;
  cooldownTicks = me?.gun.cooldown_ticks ?? 0;
  if (!me || cooldownTicks <= before) return;
  const from = { ...client.drawn(me), aim: me.transform.heading };
  const rivals = client.world.all("Fighter").filter((other) => other !== me && other.vitals.health > 0);
  const lengthM = Math.min(
    RANGE_M,
    ...PILLARS.map(([x, y]) => alongRayM(from, { x, y }, PILLAR_RADIUS_M)),
    ...rivals.map((rival) => alongRayM(from, client.drawn(rival), FIGHTER_RADIUS_M)),
  );
  tracers.push({ ...from, lengthM, color: "gold", atMs });
}

/** @type {(from: {x: number, y: number, aim: number}, centre: {x: number, y: number}, radiusM: number) => number} */
function alongRayM({ x, y, aim }, centre, radiusM) {
  const [dx, dy, cos, sin] = [centre.x - x, centre.y - y, Math.cos(aim), Math.sin(aim)];
  const [aheadM, asideM] = [dx * cos + dy * sin, dy * cos - dx * sin];
  return aheadM > 0 && Math.abs(asideM) <= radiusM ? aheadM - Math.sqrt(radiusM ** 2 - asideM ** 2) : Infinity;
}

function showScores() {
  const { me } = client;
  if (!me) return;
  const ranked = [...client.world.all("Fighter")].sort((one, other) => other.badge.score - one.badge.score);
  const rows = ranked
    .filter((fighter, place) => place < MOST_SCORES || fighter === me)
    .map((fighter) =>
      Object.assign(document.createElement("li"), {
        textContent: `${fighter.badge.name} · ${fighter.badge.score}`,
        className: fighter === me ? "me" : "",
      }),
    );
  document.querySelector("#scores").replaceChildren(...rows);
  document.querySelector("#notice").textContent =
    me.vitals.health > 0 ? "" : `Knocked out. Back in ${Math.ceil(me.waiting.respawn_s)}`;
}
