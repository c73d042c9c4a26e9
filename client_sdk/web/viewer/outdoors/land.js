/** The map under everything: a picture for each tile, and the overview from afar. */

import { tilesIn } from "../../terrain/ground.js";
import { Shelf } from "../../terrain/shelf.js";
import { TILE_M } from "../../terrain/tile.js";
import { drawSign, FONT } from "../drawing/entities.js";
import { clear } from "../drawing/ground.js";
import { drawOnTile, isFar, picture, reachM, tilesSeen } from "./tiling.js";

/** @import { Ground } from "../../terrain/index.js" */

const MOST_MAPS = 112;
const ROUND_AVATAR_M = 64;
const AHEAD_M = 32;
const KEEP_EVERY_MS = 500;
const NAMES_BELOW_PX_PER_M = 4;
const MOST_NAMES = 200;
// By type of ground, for land that was not baked and so has no maps
const PLAIN = [
  ...["#5b8a48", "#8a7350", "#d2c08c", "#85858a", "#eef2f6", "#c4e0ee", "#46703c"],
  ...["#6c6a68", "#5a6c56", "#585858", "#a09474", "#45474d", "#a6a49e", "#b09a78"],
];
const [WATER, WALL] = ["#33679a", "#5e4a44"];

export class Land {
  /** @type {ImageBitmap | null} */
  #overview = null;
  #maps;
  #keptAtMs = -Infinity;
  #parts;
  #ground;

  /** @param {import("./outdoors.js").Parts} parts @param {Ground} ground */
  constructor(parts, ground) {
    this.#parts = parts;
    this.#ground = ground;
    const { maps, overview } = ground.manifest;
    const fetched = async (/** @type {string} */ hash) =>
      createImageBitmap(new Blob([await parts.client.assets.get(hash)]));
    this.#maps = new Shelf({
      most: MOST_MAPS,
      load: async (number) => (maps.length ? fetched(maps[number]) : plainMap(ground, number)),
      name: (number) => `the map of tile ${number}`,
    });
    if (overview) {
      fetched(overview).then(
        (bitmap) => (this.#overview = bitmap),
        (error) => console.warn("Overworld: going on without the overview.", String(error)),
      );
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {number} nowMs */
  floor(context, nowMs) {
    const [{ camera, scene }, ground] = [this.#parts, this.#ground];
    const seen = tilesSeen(ground, camera);
    this.#fetch(nowMs);
    const hasGaps = !seen.length || seen.some(({ number }) => !this.#maps.get(number));
    if (!hasGaps || isFar(camera)) scene.veiledUntilMs = 0;
    if (!this.#overview && isFar(camera)) return false;
    const [widthM, heightM] = ground.manifest.size_m;
    const [left, top] = [camera.screenX(0), camera.screenY(heightM)];
    const [right, bottom] = [camera.screenX(widthM), camera.screenY(0)];
    if (hasGaps || left > 0 || top > 0 || right < camera.widthPx || bottom < camera.heightPx)
      clear(context, camera);
    if (hasGaps && this.#overview)
      context.drawImage(this.#overview, left, top, right - left, bottom - top);
    for (const { number, column, row } of seen) {
      const map = this.#maps.get(number);
      if (map) drawOnTile(context, camera, map, column, row);
    }
    return true;
  }

  /** @param {number} nowMs */
  #fetch(nowMs) {
    const [{ scene, camera }, ground] = [this.#parts, this.#ground];
    const at = scene.avatar?.transform;
    const near = at ? tilesIn(ground, at.x, at.y, TILE_M, TILE_M) : [];
    this.#maps.want([...tilesSeen(ground, camera, AHEAD_M).map(({ number }) => number), ...near]);
    if (nowMs - this.#keptAtMs < KEEP_EVERY_MS) return;
    this.#keptAtMs = nowMs;
    if (at) ground.keep(at.x, at.y, ROUND_AVATAR_M);
    if (!isFar(camera)) ground.keep(camera.x, camera.y, reachM(camera) + AHEAD_M);
  }

  /** @param {CanvasRenderingContext2D} context */
  labels(context) {
    const { camera } = this.#parts;
    if (camera.pxPerM >= NAMES_BELOW_PX_PER_M) return;
    context.font = `600 12px ${FONT}`;
    context.textAlign = "center";
    /** @type {[number, number][]} */
    const taken = [];
    for (const [name, at] of Object.entries(this.#ground.manifest.places).slice(0, MOST_NAMES)) {
      const [x, y] = [camera.screenX(at[0]), camera.screenY(at[1])];
      if (taken.some(([atX, atY]) => Math.abs(atX - x) < 70 && Math.abs(atY - y) < 14)) continue;
      taken.push([x, y]);
      drawSign(context, name.replaceAll("_", " ").slice(0, 32), x, y - 14, "#fff6dc");
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {import("../drawing/layer.js").Shown} shown */
  minimap(context, { left, top, sideM, scale }) {
    const ground = this.#ground;
    /** @type {(map: CanvasImageSource, x: number, y: number, widthM: number, heightM: number) => void} */
    const draw = (map, x, y, widthM, heightM) =>
      context.drawImage(
        map,
        (x - left) * scale,
        (top - y - heightM) * scale,
        widthM * scale + 1,
        heightM * scale + 1,
      );
    if (this.#overview) draw(this.#overview, 0, 0, ...ground.manifest.size_m);
    const halfM = sideM / 2;
    if (halfM > (this.#overview ? 2 : 16) * TILE_M) return;
    for (const number of tilesIn(ground, left + halfM, top - halfM, halfM, halfM)) {
      const map = this.#maps.get(number);
      const [column, row] = [number % ground.columns, Math.floor(number / ground.columns)];
      if (map) draw(map, column * TILE_M, row * TILE_M, TILE_M, TILE_M);
    }
  }
}

/** @param {Ground} ground @param {number} number */
async function plainMap(ground, number) {
  const left = (number % ground.columns) * TILE_M;
  const top = (Math.floor(number / ground.columns) + 1) * TILE_M;
  await ground.keep(left, top - 1);
  if (!ground.isReady(left, top - 1)) throw new Error("Its tile did not come.");
  const pixels = new ImageData(TILE_M, TILE_M);
  for (let n = 0; n < TILE_M * TILE_M; n++) {
    const [x, y] = [left + (n % TILE_M) + 0.5, top - Math.floor(n / TILE_M) - 0.5];
    const [isWall, isWet] = [ground.read("top", x, y), ground.waterDepth(x, y)];
    const color = isWall ? WALL : isWet ? WATER : (PLAIN[ground.read("ground", x, y)] ?? WALL);
    const rise = ground.height(x + 0.4, y - 0.4) - ground.height(x - 0.4, y + 0.4);
    const light = isWall || isWet ? 1 : 1 + 0.4 * Math.tanh(rise);
    const rgb = parseInt(color.slice(1), 16);
    pixels.data.set(
      [(rgb >> 16) * light, ((rgb >> 8) & 255) * light, (rgb & 255) * light, 255],
      4 * n,
    );
  }
  return picture(TILE_M, (context) => context.putImageData(pixels, 0, 0));
}
