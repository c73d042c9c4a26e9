/** A disturbance is a ring that spreads as far as it can be noticed. */

import { drawSign, FONT } from "../drawing/entities.js";

const SPREAD_MS = 1100;
const MOST_RINGS = 32;
const LEAST_M = 4;
const CALM_KINDS = ["shout", "horn", "siren"];

export class Rings {
  /** @type {{kind: string, x: number, y: number, reachM: number, atMs: number}[]} */
  rings = [];
  #camera;

  /** @param {import("./outdoors.js").Parts} parts */
  constructor({ client, camera, scene }) {
    this.#camera = camera;
    client.on("event", ({ typeName, kind, x, y, heard_m: heardM, seen_m: seenM }) => {
      if (typeName !== "Disturbance" || typeof kind !== "string") return;
      if (scene.layers.some((layer) => layer.hushes?.includes(kind))) return;
      const ring = {
        kind,
        x,
        y,
        reachM: Math.max(heardM || seenM, LEAST_M),
        atMs: performance.now(),
      };
      if (this.rings.push(ring) > MOST_RINGS) this.rings.shift();
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {number} nowMs */
  over(context, nowMs) {
    const camera = this.#camera;
    this.rings = this.rings.filter(({ atMs }) => nowMs - atMs < SPREAD_MS);
    for (const { kind, x, y, reachM, atMs } of this.rings) {
      const left = Math.min(1 - (nowMs - atMs) / SPREAD_MS, 1);
      const [atX, atY] = [camera.screenX(x), camera.screenY(y)];
      const color = CALM_KINDS.includes(kind) ? "#ffe9a8" : "#ff8a70";
      Object.assign(context, { globalAlpha: left, strokeStyle: color, lineWidth: 1 + 3 * left });
      context.beginPath();
      context.arc(atX, atY, (1 - left ** 2) * reachM * camera.pxPerM, 0, 2 * Math.PI);
      context.stroke();
      Object.assign(context, { font: `600 12px ${FONT}`, textAlign: "center" });
      drawSign(context, kind, atX, atY + 26, color);
    }
    context.globalAlpha = 1;
  }
}
