/** The network overlay's marks on the world: scope, the server's pose, and who holds authority. */

import { ACCENT, drawText, FONT } from "./entities.js";
import { trace, traceCircle } from "./shapes.js";

/** @import { Client, Entity } from "../../index.js" */
/** @import { Camera } from "../camera.js" */
/** @import { Scene } from "./scene.js" */

export const SCOPE_COLOR = "#6f93d6";
export const SERVER_COLOR = ACCENT;
export const HELD_COLOR = "#b592ff";
const MOST_HELD_MARKS = 300;

/** By session, the first entity in scope that it controls. @param {Client} client */
export function avatarsBySession(client) {
  /** @type {Map<number, Entity>} */
  const found = new Map();
  for (const entity of client.world.all()) {
    if (entity.controllerId && !found.has(entity.controllerId))
      found.set(entity.controllerId, entity);
  }
  return found;
}

/** @type {(context: CanvasRenderingContext2D, client: Client, scene: Scene, camera: Camera) => void} */
export function drawNetwork(context, client, scene, camera) {
  drawHolders(context, client, scene, camera);
  const { avatar, own } = scene;
  if (!avatar) return;
  const pose = client.serverPose(avatar);
  const [x, y] = [camera.screenX(pose.x), camera.screenY(pose.y)];
  context.font = `500 11px ${FONT}`;
  context.textAlign = "center";

  const scopePx = client.viewM * camera.pxPerM;
  if (scopePx < 4 * (camera.widthPx + camera.heightPx)) {
    const drawn = client.drawn(avatar); // the ring would judder about the server's pose
    const [ringX, ringY] = [camera.screenX(drawn.x), camera.screenY(drawn.y)];
    context.beginPath();
    context.rect(0, 0, camera.widthPx, camera.heightPx);
    traceCircle(context, ringX, ringY, scopePx);
    context.fillStyle = "rgb(5 8 15 / 0.4)";
    context.fill("evenodd");
    context.beginPath();
    traceCircle(context, ringX, ringY, scopePx);
    context.strokeStyle = SCOPE_COLOR;
    context.lineWidth = 1.5;
    context.setLineDash([6, 6]);
    context.stroke();
    context.setLineDash([]);
    drawText(
      context,
      `scope, ${Number(client.viewM.toFixed(1))} m`,
      ringX,
      ringY - scopePx + 18,
      SCOPE_COLOR,
    );
  }
  if (own) {
    trace(context, own.style.shape, { ...own, x, y, heading: pose.heading });
    context.strokeStyle = SERVER_COLOR;
    context.lineWidth = 1.5;
    context.stroke();
  }
}

/**
 * A ring on each entity that a client holds, and a line to that client's own entity.
 * @type {(context: CanvasRenderingContext2D, client: Client, scene: Scene, camera: Camera) => void}
 */
function drawHolders(context, client, scene, camera) {
  const held = scene.batches.flatMap((batch) =>
    batch.sprites.filter((sprite) => sprite.entity.authorityId),
  );
  if (!held.length) return;
  const holders = avatarsBySession(client);
  context.strokeStyle = HELD_COLOR;
  context.lineWidth = 1;
  for (const { entity, x, y, alongPx } of held.slice(0, MOST_HELD_MARKS)) {
    context.beginPath();
    traceCircle(context, x, y, alongPx + 3);
    context.stroke();
    const holder = holders.get(entity.authorityId ?? 0);
    if (!holder || !scene.isPlaced(holder)) continue;
    const pose = client.drawn(holder);
    context.globalAlpha = 0.3;
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(camera.screenX(pose.x), camera.screenY(pose.y));
    context.stroke();
    context.globalAlpha = 1;
  }
}
