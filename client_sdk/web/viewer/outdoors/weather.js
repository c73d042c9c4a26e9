/** Fog, rain and snow. Where a drop is follows from its number and the time, so none is kept. */

import { isFar, picture, scatter } from "./tiling.js";

const MOST_DROPS = 420;
const FALL_MS = { rain: 450, snow: 2600 };
const FOG_PX = 64;
const FOG_REACH_M = 70;
const CALM = matchMedia("(prefers-reduced-motion: reduce)");

export class Weather {
  #veil = picture(FOG_PX, () => {});
  #parts;
  #sky;
  #caves;

  /** @param {import("./outdoors.js").Parts} parts @param {import("./sky.js").Sky} sky @param {import("./caves.js").Caves} caves */
  constructor(parts, sky, caves) {
    this.#parts = parts;
    this.#sky = sky;
    this.#caves = caves;
  }

  /** @param {CanvasRenderingContext2D} context @param {number} nowMs */
  over(context, nowMs) {
    const { rain, snow, fog, wind_m_s: wind, intensity } = this.#sky.air;
    if (this.#caves.depth === 1 || isFar(this.#parts.camera)) return;
    context.globalAlpha = 1 - this.#caves.depth;
    if (fog + snow > 0.02) this.#drawFog(context, Math.min(fog + 0.3 * snow, 1), intensity);
    const atMs = CALM.matches ? 0 : nowMs;
    context.strokeStyle = `rgb(205 222 255 / ${0.3 + 0.25 * intensity})`;
    context.lineWidth = 1;
    this.#fall(rain, atMs / FALL_MS.rain, (x, y, age) => {
      const [fromX, fromY] = [x + 9 * wind * age, y + 150 * age];
      context.beginPath();
      context.moveTo(fromX, fromY);
      context.lineTo(fromX + wind, fromY + 16);
      context.stroke();
    });
    context.fillStyle = `rgb(255 255 255 / ${0.55 + 0.4 * intensity})`;
    this.#fall(snow, atMs / FALL_MS.snow, (x, y, age) => {
      const sizePx = 3.6 * Math.sin(Math.PI * age);
      const swayPx = 8 * Math.sin(9 * age + y);
      context.fillRect(x + 22 * wind * age + swayPx, y + 110 * age, sizePx, sizePx);
    });
    context.globalAlpha = 1;
  }

  /** @type {(amount: number, falls: number, draw: (x: number, y: number, age: number) => void) => void} */
  #fall(amount, falls, draw) {
    const { widthPx, heightPx } = this.#parts.camera;
    for (let n = 1; n <= MOST_DROPS * amount; n++) {
      const time = falls + scatter(n);
      const seed = 2 * (n + MOST_DROPS * Math.floor(time));
      draw(
        scatter(seed) * (widthPx + 400) - 400,
        scatter(seed + 1) * (heightPx + 150) - 150,
        time % 1,
      );
    }
  }

  /** It is thinnest round the player. A gradient over the whole screen costs more than a stretched one. @type {(screen: CanvasRenderingContext2D, fog: number, intensity: number) => void} */
  #drawFog(screen, fog, intensity) {
    const { camera, scene } = this.#parts;
    const context = /** @type {CanvasRenderingContext2D} */ (this.#veil.getContext("2d"));
    const { x, y } = scene.own ?? { x: camera.widthPx / 2, y: camera.heightPx / 2 };
    const rgb = [200, 208, 218]
      .map((full) => Math.round(full * (0.22 + 0.78 * intensity)))
      .join(" ");
    const fill = context.createRadialGradient(x, y, 0, x, y, FOG_REACH_M * camera.pxPerM);
    fill.addColorStop(0, `rgb(${rgb} / ${0.25 * fog})`);
    fill.addColorStop(1, `rgb(${rgb} / ${0.92 * fog})`);
    context.setTransform(FOG_PX / camera.widthPx, 0, 0, FOG_PX / camera.heightPx, 0, 0);
    Object.assign(context, { globalCompositeOperation: "copy", fillStyle: fill });
    context.fillRect(0, 0, camera.widthPx, camera.heightPx);
    screen.drawImage(this.#veil, 0, 0, camera.widthPx, camera.heightPx);
  }
}
