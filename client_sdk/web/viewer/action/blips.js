/** The markers kit in the main picture: the route, a pin for each blip, and arrows to those out of sight. */

import { clamp } from "../camera.js";
import { drawSign, FONT } from "../drawing/entities.js";
import { drawPin, drawRoute, heldWithin, routeAhead } from "./signs.js";

const MAP_BELOW_PX_PER_M = 2;
const MOST_ARROWS = 4;
const SPILL_PX = 24; // of an arrow's words, past the box that it is held in
const NARROW_PX = 720;

/** @param {number} metres */
const distance = (metres) =>
  metres < 995 ? `${10 * Math.round(metres / 10)} m` : `${(metres / 1000).toFixed(1)} km`;

export class Blips {
  #parts;

  /** @param {import("./action.js").Parts} parts */
  constructor(parts) {
    this.#parts = parts;
  }

  /** @param {CanvasRenderingContext2D} context */
  under(context) {
    if (this.#parts.camera.pxPerM < MAP_BELOW_PX_PER_M) return;
    context.globalAlpha = 0.45;
    this.#drawRoute(context, 0.45 * this.#parts.camera.pxPerM, false);
    context.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} context @param {number} nowMs */
  over(context, nowMs) {
    const { camera, cast } = this.#parts;
    if (camera.pxPerM < MAP_BELOW_PX_PER_M) this.#drawRoute(context, 4, true);
    for (const { x, y, radius_m: radiusM, color } of cast.own("guide")?.blips.values() ?? []) {
      if (!radiusM) continue;
      context.fillStyle = context.strokeStyle = "gold";
      context.fillStyle = context.strokeStyle = color;
      context.beginPath();
      context.arc(camera.screenX(x), camera.screenY(y), radiusM * camera.pxPerM, 0, 2 * Math.PI);
      context.globalAlpha = 0.16 + 0.06 * Math.sin(nowMs / 300);
      context.fill();
      Object.assign(context, { globalAlpha: 0.9, lineWidth: 3 });
      context.stroke();
    }
    context.globalAlpha = 1;
  }

  /** @type {(context: CanvasRenderingContext2D, widthPx: number, isEdged: boolean) => void} */
  #drawRoute(context, widthPx, isEdged) {
    const { camera, cast, scene } = this.#parts;
    if (!scene.avatar) return;
    const route = routeAhead(cast.own("guide")?.route, scene.avatar.transform);
    const [toX, toY] = [camera.screenX.bind(camera), camera.screenY.bind(camera)];
    drawRoute(context, route, toX, toY, widthPx, isEdged);
  }

  /** @param {CanvasRenderingContext2D} context */
  labels(context) {
    const { camera, cast, scene } = this.#parts;
    const { own, avatar } = scene;
    if (own && camera.pxPerM < MAP_BELOW_PX_PER_M)
      drawPin(context, "arrow", own.x, own.y, 10, "white", own.heading);
    const from = avatar?.transform ?? camera;
    const blips = [...(cast.own("guide")?.blips.values() ?? [])]
      .map((blip) => ({ ...blip, farM: Math.hypot(blip.x - from.x, blip.y - from.y) }))
      .sort((a, b) => a.farM - b.farM);
    const box = this.#clearOfCards();
    const middle = { x: camera.widthPx / 2, y: camera.heightPx / 2 };
    Object.assign(context, { font: `600 12px ${FONT}`, textAlign: "center" });
    let arrows = 0;
    for (const { x, y, label, color, farM } of blips) {
      const at = heldWithin(camera.screenX(x), camera.screenY(y), box, middle);
      if (at.isOutside && arrows++ >= MOST_ARROWS) continue;
      drawPin(
        context,
        at.isOutside ? "arrow" : "diamond",
        at.x,
        at.y,
        9,
        color,
        at.isOutside ? at.heading : 0,
      );
      const words = at.isOutside ? `${label} ${distance(farM)}`.trim() : label;
      const halfPx = context.measureText(words).width / 2 + 6;
      const textX = clamp(at.x, box.left - SPILL_PX + halfPx, box.right + SPILL_PX - halfPx);
      drawSign(
        context,
        words,
        textX,
        at.y + (at.isOutside && at.y > middle.y ? -17 : 26),
        "#fff6dc",
      );
    }
  }

  #clearOfCards() {
    const { widthPx, heightPx } = this.#parts.camera;
    const [sidePx, topPx, bottomPx] = widthPx < NARROW_PX ? [24, 290, 290] : [250, 80, 165];
    const left = Math.min(sidePx, widthPx / 4);
    const [top, bottom] = [topPx, bottomPx].map((px) => Math.min(px, heightPx / 2.6));
    return { left, top, right: widthPx - left, bottom: heightPx - bottom };
  }
}
