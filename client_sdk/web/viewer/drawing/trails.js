/** A fading line behind each player's entity, which shows motion on a bare floor. */

/** @import { Entity } from "../../index.js" */
/** @import { Camera } from "../camera.js" */
/** @import { Scene } from "./scene.js" */

const EVERY_MS = 100;
const POINTS = 14;
const MOST_TRAILS = 40;

export class Trails {
  /** Newest first, in metres. @type {Map<Entity, {x: number, y: number}[]>} */
  #points = new Map();
  #notedAtMs = -Infinity;

  /** @type {(context: CanvasRenderingContext2D, scene: Scene, camera: Camera, nowMs: number) => void} */
  draw(context, scene, camera, nowMs) {
    const players = scene.batches.flatMap((batch) =>
      batch.sprites.filter((s) => s.entity.controllerId && !s.style.paint),
    );
    const sprites =
      players.length <= MOST_TRAILS ? players : players.filter((s) => s === scene.own);
    if (nowMs - this.#notedAtMs >= EVERY_MS) {
      this.#notedAtMs = nowMs;
      this.#points = new Map(
        sprites.map(({ entity, x, y }) => [
          entity,
          [camera.toWorld(x, y), ...(this.#points.get(entity) ?? [])].slice(0, POINTS),
        ]),
      );
    }
    const age = (nowMs - this.#notedAtMs) / EVERY_MS;
    for (const sprite of sprites) {
      const teleportPx =
        ((sprite.style.type.teleport_m_s ?? Infinity) * camera.pxPerM * EVERY_MS) / 1000;
      let { x, y } = sprite;
      context.strokeStyle = sprite.color;
      for (const [index, point] of (this.#points.get(sprite.entity) ?? []).entries()) {
        const [toX, toY] = [camera.screenX(point.x), camera.screenY(point.y)];
        const lengthPx = Math.hypot(toX - x, toY - y);
        if (lengthPx > teleportPx) break;
        if (lengthPx < 0.5) continue;
        const freshness = Math.max(0, 1 - (index + age) / POINTS);
        context.globalAlpha = 0.4 * freshness;
        context.lineWidth = 1 + Math.min(0.6 * sprite.acrossPx, 8) * freshness;
        context.beginPath();
        context.moveTo(x, y);
        context.lineTo(toX, toY);
        context.stroke();
        [x, y] = [toX, toY];
      }
    }
    context.globalAlpha = 1;
  }
}
