/** Night, lamps and the shadows of clouds: a small picture that the whole screen is multiplied by. */

import { isFar, picture, scatter, tilesSeen } from "./tiling.js";

const COARSENESS = 6; // screen pixels to one of its own
const NIGHT = [70, 84, 140];
const DUSK = [255, 188, 140];
const CAVE = [92, 86, 88];
const LAMPS_BELOW = 0.45; // of daylight
const LAMP_REACH_M = 16;
const OWN_REACH_M = 14;
const CLOUD_CELL_M = 150;

/** @type {(from: number[], to: number[], share: number) => number[]} */
const mix = (from, to, share) => from.map((value, n) => value + (to[n] - value) * share);

/** @param {string} rgb */
const glow = (rgb) =>
  picture(64, (context) => {
    const fill = context.createRadialGradient(32, 32, 0, 32, 32, 32);
    for (let n = 0; n <= 8; n++)
      fill.addColorStop(n / 8, `rgb(${rgb} / ${(1 - (n / 8) ** 1.5) ** 2})`);
    context.fillStyle = fill;
    context.fillRect(0, 0, 64, 64);
  });

export class Light {
  #canvas = picture(1, () => {});
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #glows = { lamp: glow("255 226 170"), own: glow("255 244 220"), cloud: glow("40 50 80") };
  #parts;
  #sky;
  #caves;

  /** @param {import("./outdoors.js").Parts} parts @param {import("./sky.js").Sky} sky @param {import("./caves.js").Caves} caves */
  constructor(parts, sky, caves) {
    this.#parts = parts;
    this.#sky = sky;
    this.#caves = caves;
  }

  /** @param {CanvasRenderingContext2D} screen @param {number} nowMs */
  over(screen, nowMs) {
    const [{ camera, scene }, context, { air }] = [this.#parts, this.#context, this.#sky];
    const { depth } = this.#caves;
    this.#sky.advance(nowMs);
    if (air.intensity > 0.99 && air.cloud < 0.02 && air.sun > 0.3 && !depth) return;
    const [width, height] = [camera.widthPx, camera.heightPx].map((px) =>
      Math.ceil(px / COARSENESS),
    );
    if (this.#canvas.width !== width || this.#canvas.height !== height)
      Object.assign(this.#canvas, { width, height });
    context.setTransform(1 / COARSENESS, 0, 0, 1 / COARSENESS, 0, 0);
    const lowness = Math.min(Math.max(1 - air.sun / 0.3, 0), 1) * (1 - air.cloud ** 2);
    // From afar it is a map, which should stay readable.
    const daylight = Math.max(air.intensity ** 0.6, isFar(camera) ? 0.3 : 0);
    const open = mix(NIGHT, mix([255, 255, 255], DUSK, lowness), daylight);
    context.globalAlpha = 1;
    context.fillStyle = `rgb(${mix(open, CAVE, depth).map(Math.round).join(" ")})`;
    context.fillRect(0, 0, width * COARSENESS, height * COARSENESS);
    this.#shade(0.4 * Math.min(3 * air.cloud, 1.5 - air.cloud, 1) * air.intensity * (1 - depth));
    const darkness = Math.max(1 - air.intensity / LAMPS_BELOW, 0);
    this.#lightLamps(darkness * (1 - depth));
    for (const layer of darkness ? scene.layers : []) layer.lights?.(context);
    if (scene.own) {
      const { x, y } = camera.toWorld(scene.own.x, scene.own.y);
      context.globalAlpha = Math.max(0.45 * darkness, depth);
      this.#spot(this.#glows.own, x, y, OWN_REACH_M * (1 + depth));
    }
    screen.globalCompositeOperation = "multiply";
    screen.drawImage(this.#canvas, 0, 0, width * COARSENESS, height * COARSENESS);
    screen.globalCompositeOperation = "source-over";
  }

  /** @param {number} strength */
  #lightLamps(strength) {
    const { camera, scene } = this.#parts;
    const { ground } = scene;
    this.#context.globalAlpha = 0.9 * strength;
    for (const { column, row } of strength && ground ? tilesSeen(ground, camera, LAMP_REACH_M) : [])
      for (const { x, y, level } of ground?.things(column, row)?.lamps ?? [])
        this.#spot(this.#glows.lamp, x, y, (LAMP_REACH_M * level) / 15);
  }

  /** A cloud's shadow lies in some of the cells of a grid that the wind carries. @param {number} strength */
  #shade(strength) {
    const [{ camera }, { air, driftM }] = [this.#parts, this.#sky];
    if (strength < 0.01 || isFar(camera)) return;
    const [low, high] = [camera.toWorld(0, camera.heightPx), camera.toWorld(camera.widthPx, 0)];
    const cell = (/** @type {number} */ metres) => Math.floor(metres / CLOUD_CELL_M);
    for (let row = cell(low.y) - 1; row <= cell(high.y) + 1; row++) {
      for (let column = cell(low.x - driftM) - 1; column <= cell(high.x - driftM) + 1; column++) {
        const seed = 3 * (row * 7919 + column);
        const [x, y] = [column + scatter(seed), row + scatter(seed + 1)];
        const thickness = Math.min(Math.max(4 * (air.cloud + 0.2 - scatter(seed + 2)), 0), 1);
        this.#context.globalAlpha = strength * thickness;
        this.#spot(this.#glows.cloud, x * CLOUD_CELL_M + driftM, y * CLOUD_CELL_M, CLOUD_CELL_M);
      }
    }
  }

  /** @type {(image: CanvasImageSource, x: number, y: number, reachM: number) => void} */
  #spot(image, x, y, reachM) {
    const { camera } = this.#parts;
    const sidePx = 2 * reachM * camera.pxPerM;
    this.#context.drawImage(
      image,
      camera.screenX(x - reachM),
      camera.screenY(y + reachM),
      sidePx,
      sidePx,
    );
  }
}
