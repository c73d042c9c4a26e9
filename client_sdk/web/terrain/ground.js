/** The twin of gameplay/terrain/ground_kernels.py. Its arithmetic must stay the same, to the bit. */

import { Malformed } from "../errors.js";
import { Shelf } from "./shelf.js";
import { CAVE_LEVELS, decodeTile, LAYERS, TILE_M } from "./tile.js";

/** @typedef {Pick<import("../session/assets.js").Assets, "index" | "get">} Assets */
/**
 * @typedef {object} Manifest
 * @property {number} version
 * @property {[number, number]} size_m
 * @property {number} sea_level_m
 * @property {string[]} districts
 * @property {string[]} prop_kinds
 * @property {string[]} point_kinds
 * @property {Record<string, [number, number]>} places
 * @property {string[]} tiles Hashes, row by row from y = 0.
 * @property {string[]} maps A PNG for each tile, or none at all.
 * @property {string} overview A PNG of the whole land, or "".
 */

const FORMAT_VERSION = 1;
const MOST_TILES = 128;
const FAR_M = 1e8;

/** @param {number} metres */
const cellOf = (metres) => (metres > 0 ? Math.trunc(Math.min(metres, FAR_M)) : 0);

/** The land, as far as it has been fetched. Where a tile is not ready, every layer reads 0. */
export class Ground {
  #shelf;

  /**
   * The land of a client's game, or null if that has none.
   * @param {{assets: Assets}} client one that has joined
   */
  static async open({ assets }) {
    const index = assets.index("terrain");
    if (!index) return null;
    const manifest = JSON.parse(new TextDecoder().decode(await assets.get(index)));
    if (manifest.version !== FORMAT_VERSION)
      throw new Malformed(`the land has version ${manifest.version}, not ${FORMAT_VERSION}`);
    return new Ground(manifest, assets);
  }

  /** Use `Ground.open`. @param {Manifest} manifest @param {Assets} assets */
  constructor(manifest, assets) {
    /** @readonly */
    this.manifest = manifest;
    /** @readonly */
    this.columns = Math.ceil(manifest.size_m[0] / TILE_M);
    /** @readonly */
    this.rows = Math.ceil(manifest.size_m[1] / TILE_M);
    this.#shelf = new Shelf({
      most: MOST_TILES,
      load: async (number) => decodeTile(await assets.get(manifest.tiles[number])),
      name: (number) => `the tile (${number % this.columns}, ${Math.floor(number / this.columns)})`,
    });
  }

  /** It rises whenever a tile comes or goes. */
  get changes() {
    return this.#shelf.changes;
  }

  /**
   * Fetches the tiles in a square round a point, nearest first. It resolves once each has come or
   * failed, and need not be awaited.
   * @param {number} x
   * @param {number} y
   */
  async keep(x, y, radiusM = 0) {
    const numbers = tilesIn(this, x, y, radiusM, radiusM).slice(0, MOST_TILES);
    // Each round ends a load, so this outlasts the wish only briefly if others push its tiles out.
    for (let rounds = 2 * MOST_TILES; rounds--;) {
      const next = this.#shelf.want(numbers);
      if (!next) return;
      await next;
    }
  }

  /** What stands on a tile, or null if it is not ready. @param {number} column @param {number} row */
  things(column, row) {
    const isInside = column >= 0 && column < this.columns;
    return (isInside && this.#shelf.get(row * this.columns + column)?.things) || null;
  }

  /** @param {number} x @param {number} y */
  isReady(x, y) {
    return this.#layersAt(cellOf(x), cellOf(y)) !== undefined;
  }

  /** A layer's value. Heights are in metres. @param {string} layer @param {number} x @param {number} y */
  read(layer, x, y, level = 0) {
    const about = LAYERS[layer];
    if (!about?.Type)
      throw new RangeError(`There is no layer ${layer}. There are: ${Object.keys(LAYERS)}.`);
    const [column, row, { stepM, side, unit }] = [cellOf(x), cellOf(y), about];
    const [i, j] = [Math.floor((column % TILE_M) / stepM), Math.floor((row % TILE_M) / stepM)];
    return (this.#layersAt(column, row)?.[layer][(level * side + j) * side + i] ?? 0) * unit;
  }

  /** The height of the land, under any obstacle or water. @param {number} x @param {number} y */
  height(x, y) {
    const [column, row, { side, unit }] = [cellOf(x), cellOf(y), LAYERS.height];
    const heights = this.#layersAt(column, row)?.height;
    if (!heights) return 0;
    const at = (row % TILE_M) * side + (column % TILE_M);
    const across = Math.min(Math.max(x - column, 0), 1);
    const up = Math.min(Math.max(y - row, 0), 1);
    const low = heights[at] * (1 - across) + heights[at + 1] * across;
    const high = heights[at + side] * (1 - across) + heights[at + side + 1] * across;
    return (low * (1 - up) + high * up) * unit;
  }

  /**
   * The floor and the roof of the cave that z is in, or else of the open air, whose floor is the
   * top of any obstacle. The floor is above z if that is inside something solid.
   * @param {number} x
   * @param {number} y
   * @param {number} z
   * @returns {[floor: number, roof: number]}
   */
  span(x, y, z) {
    const surface = this.height(x, y) + this.read("top", x, y);
    for (let level = 0; level < CAVE_LEVELS; level++) {
      const floor = this.read("cave_floor", x, y, level);
      const roof = this.read("cave_roof", x, y, level);
      const isOpen = roof >= surface; // at a cave's mouth
      if (floor < roof && floor <= z && (z < roof || isOpen))
        return [floor, isOpen ? Infinity : roof];
    }
    return [surface, Infinity];
  }

  /** What lies under a point. @param {number} x @param {number} y @param {number} z */
  floor(x, y, z) {
    return this.span(x, y, z)[0];
  }

  /** Metres of water over the land, or 0. @param {number} x @param {number} y */
  waterDepth(x, y) {
    return Math.max(this.read("water", x, y) - this.height(x, y), 0);
  }

  /** The district's name. @param {number} x @param {number} y */
  district(x, y) {
    return this.manifest.districts[this.read("district", x, y)];
  }

  /** @param {number} column @param {number} row of a cell */
  #layersAt(column, row) {
    const across = Math.min(Math.floor(column / TILE_M), this.columns - 1);
    const up = Math.min(Math.floor(row / TILE_M), this.rows - 1);
    return this.#shelf.get(up * this.columns + across)?.layers;
  }
}

/**
 * The numbers of the tiles that a box touches, from its middle outwards.
 * @type {(ground: Ground, x: number, y: number, halfWidthM: number, halfHeightM: number) => number[]}
 */
export function tilesIn({ columns, rows }, x, y, halfWidthM, halfHeightM) {
  /** @type {(metres: number, count: number) => number} */
  const place = (metres, count) => Math.min(Math.floor(cellOf(metres) / TILE_M), count - 1);
  const [left, right] = [place(x - halfWidthM, columns), place(x + halfWidthM, columns)];
  const found = [];
  for (let row = place(y - halfHeightM, rows); row <= place(y + halfHeightM, rows); row++) {
    for (let column = left; column <= right; column++) {
      const far = Math.hypot(column + 0.5 - x / TILE_M, row + 0.5 - y / TILE_M);
      found.push([far, row * columns + column]);
    }
  }
  return found.sort((a, b) => a[0] - b[0]).map(([, number]) => number);
}
