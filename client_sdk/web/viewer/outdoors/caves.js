/** Underground, the map gives way to the cave. Whoever is on the other side of the roof is faint. */

import { CAVE_LEVELS, LAYERS, TILE_M } from "../../terrain/tile.js";
import { drawOnTile, picture, tilesSeen } from "./tiling.js";

/** @import { Entity, Pose } from "../../index.js" */
/** @import { Ground } from "../../terrain/index.js" */

const ABOVE_FEET_M = 0.5;
const FAINT = 0.3;
const CHANGE_MS = 400;
const ROCK = "#14110f";
const FLOOR_RGB = [168, 150, 128];

export class Caves {
  /** From 0 in the open to 1 when the player is underground. */
  depth = 0;
  /** @type {WeakMap<object, HTMLCanvasElement>} */
  #plans = new WeakMap();
  #atMs = 0;
  #parts;

  /** @param {import("./outdoors.js").Parts} parts */
  constructor(parts) {
    this.#parts = parts;
  }

  /** @param {Pose} pose */
  #isUnderground({ x, y, z }) {
    const { ground } = this.#parts.scene;
    if (!ground || z + 1 > ground.height(x, y)) return false;
    return ground.span(x, y, z + ABOVE_FEET_M)[1] < Infinity;
  }

  /** @param {Entity} _entity @param {Pose} pose */
  opacity(_entity, pose) {
    return 1 - (1 - FAINT) * (this.#isUnderground(pose) ? 1 - this.depth : this.depth);
  }

  /** @param {CanvasRenderingContext2D} context @param {number} nowMs */
  under(context, nowMs) {
    const { client, scene, camera } = this.#parts;
    const { avatar, ground } = scene;
    const way = avatar && this.#isUnderground(client.drawn(avatar)) ? 1 : -1;
    this.depth = Math.min(Math.max(this.depth + (way * (nowMs - this.#atMs)) / CHANGE_MS, 0), 1);
    this.#atMs = nowMs;
    if (!ground || !this.depth) return;
    context.globalAlpha = 0.88 * this.depth;
    context.fillStyle = ROCK;
    context.fillRect(0, 0, camera.widthPx, camera.heightPx);
    context.globalAlpha = this.depth;
    for (const { column, row } of tilesSeen(ground, camera)) {
      const things = ground.things(column, row);
      if (!things) continue;
      const plan = this.#plans.get(things) ?? planOf(ground, column, row);
      this.#plans.set(things, plan);
      drawOnTile(context, camera, plan, column, row);
    }
    context.globalAlpha = 1;
  }
}

/** @param {Ground} ground @param {number} column @param {number} row */
function planOf(ground, column, row) {
  const { side, stepM } = LAYERS.cave_roof;
  const pixels = new ImageData(side, side);
  for (let n = 0; n < side * side; n++) {
    const x = column * TILE_M + (n % side) * stepM;
    const y = (row + 1) * TILE_M - (Math.floor(n / side) + 1) * stepM;
    for (let level = CAVE_LEVELS - 1; level >= 0; level--) {
      const roomM = ground.read("cave_roof", x, y, level) - ground.read("cave_floor", x, y, level);
      const light = (0.6 + 0.4 * Math.min(roomM / 6, 1)) * (level ? 0.7 : 1);
      if (roomM > 0) pixels.data.set([...FLOOR_RGB.map((full) => full * light), 255], 4 * n);
    }
  }
  return picture(side, (context) => context.putImageData(pixels, 0, 0));
}
