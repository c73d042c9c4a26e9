/**
 * What crosses the edge of scope fades in and out. A pedestrian who comes out of a door, or a vehicle
 * that a mission brings, fades in too. Anything else nearby comes and goes at once.
 */

import { trace } from "../drawing/shapes.js";

/** @import { Entity } from "../../index.js" */
/** @typedef {{shape: string, color: string, alpha: number, x: number, y: number, heading: number, alongM: number, acrossM: number, leftAtMs: number}} Ghost */

const FADE_MS = 700;
const EDGE_SHARE = 0.6; // of the view, beyond which it counts as the edge
const MOST_GHOSTS = 500;

export class Fading {
  /** @type {WeakMap<Entity, number>} */
  #enteredAtMs = new WeakMap();
  /** @type {Ghost[]} */
  #ghosts = [];
  #nowMs = 0;
  #parts;

  /** @param {import("./outdoors.js").Parts} parts */
  constructor(parts) {
    const { client, scene } = (this.#parts = parts);
    client.on("enter", (entity) => {
      const isGradual = entity.visitor || entity.chassis;
      if (scene.isPlaced(entity) && (isGradual || this.#isAtEdge(entity.transform)))
        this.#enteredAtMs.set(entity, performance.now());
    });
    client.on("leave", (entity) => this.#haunt(entity));
  }

  /** @param {{x: number, y: number}} place */
  #isAtEdge({ x, y }) {
    const { client, scene } = this.#parts;
    const at = scene.avatar?.transform;
    return Boolean(at) && Math.hypot(x - at.x, y - at.y) > EDGE_SHARE * client.viewM;
  }

  /** @param {Entity} entity */
  #haunt(entity) {
    const { scene, camera } = this.#parts;
    if (this.#ghosts.length >= MOST_GHOSTS) return;
    for (const { sprites } of scene.batches) {
      const sprite = sprites.find((each) => each.entity === entity);
      const at = sprite && camera.toWorld(sprite.x, sprite.y);
      if (!at || !sprite.alpha || !this.#isAtEdge(at)) continue;
      const { style, color, alpha, heading, alongPx, acrossPx } = sprite;
      const [alongM, acrossM] = [alongPx / camera.pxPerM, acrossPx / camera.pxPerM];
      const look = { shape: style.shape, color, alpha, alongM, acrossM };
      this.#ghosts.push({ ...look, ...at, heading, leftAtMs: performance.now() });
    }
  }

  /** @param {Entity} entity */
  opacity(entity) {
    const enteredAtMs = this.#enteredAtMs.get(entity) ?? -Infinity;
    return Math.min(Math.max(this.#nowMs - enteredAtMs, 0) / FADE_MS, 1);
  }

  /** @param {CanvasRenderingContext2D} context @param {number} nowMs */
  under(context, nowMs) {
    const { camera } = this.#parts;
    this.#nowMs = nowMs;
    this.#ghosts = this.#ghosts.filter(({ leftAtMs }) => nowMs - leftAtMs < FADE_MS);
    for (const { shape, color, alpha, x, y, heading, alongM, acrossM, leftAtMs } of this.#ghosts) {
      const [alongPx, acrossPx] = [alongM * camera.pxPerM, acrossM * camera.pxPerM];
      trace(context, shape, {
        x: camera.screenX(x),
        y: camera.screenY(y),
        heading,
        alongPx,
        acrossPx,
      });
      context.globalAlpha = alpha * Math.min(1 - (nowMs - leftAtMs) / FADE_MS, 1);
      context.fillStyle = context.strokeStyle = color;
      if (shape === "ring") context.stroke();
      else context.fill();
    }
    context.globalAlpha = 1;
  }
}
