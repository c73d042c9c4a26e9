/** One tile and its bytes: the twin of gameplay/terrain/layers.py and tiles.py. */

import { Malformed } from "../errors.js";
import { unpack } from "../wire/unpack.js";

export const TILE_M = 128;
export const CAVE_LEVELS = 2;
const HEIGHT_STEP_M = 1 / 64;
const MOST_BYTES = 1 << 20;

/** @typedef {Uint8Array | Uint16Array | Int16Array} Samples */
/** @typedef {{x: number, y: number, heading: number, kind: number}} Prop */
/**
 * @typedef {object} Things A kind is an index into the manifest's list.
 * @property {Prop[]} props
 * @property {(Prop & {cluster: number})[]} points
 * @property {{x: number, y: number, level: number}[]} lamps
 */
/** @typedef {{layers: Record<string, Samples>, things: Things}} Tile */

/** @param {Uint8ArrayConstructor | Uint16ArrayConstructor | Int16ArrayConstructor} Type @param {number} stepM */
function layer(Type, stepM, unit = 1, levels = 1, side = TILE_M / stepM) {
  return { Type, stepM, unit, levels, side };
}

/** @type {Record<string, ReturnType<typeof layer>>} */
export const LAYERS = {
  height: layer(Uint16Array, 1, HEIGHT_STEP_M, 1, TILE_M + 1),
  top: layer(Uint8Array, 1, 0.25),
  ground: layer(Uint8Array, 1),
  walk: layer(Uint8Array, 1),
  water: layer(Uint16Array, 4, HEIGHT_STEP_M),
  temperature: layer(Uint8Array, 4),
  humidity: layer(Uint8Array, 4),
  shore: layer(Int16Array, 4),
  district: layer(Uint8Array, 4),
  light: layer(Uint8Array, 2),
  cave_floor: layer(Uint16Array, 2, HEIGHT_STEP_M, CAVE_LEVELS),
  cave_roof: layer(Uint16Array, 2, HEIGHT_STEP_M, CAVE_LEVELS),
  cave_ground: layer(Uint8Array, 2, 1, CAVE_LEVELS),
};

/** @param {Uint8Array<ArrayBuffer>} blob @returns {Promise<Tile>} */
export async function decodeTile(blob) {
  const parts = unpack(await inflate(blob));
  /** @type {Tile["layers"]} */
  const layers = {};
  for (const [name, { Type, levels, side }] of Object.entries(LAYERS)) {
    const bytes = parts?.[name];
    if (bytes?.byteLength !== levels * side * side * Type.BYTES_PER_ELEMENT)
      throw new Malformed(`the layer ${name} has the wrong size`);
    layers[name] = new Type(/** @type {ArrayBuffer} */ (bytes.buffer));
  }
  const things = {
    props: records(parts.props, 14, propAt),
    points: records(parts.points, 16, (view, at) => ({
      ...propAt(view, at),
      cluster: view.getUint16(at + 14, true),
    })),
    lamps: records(parts.lamps, 9, (view, at) => ({
      x: view.getFloat32(at, true),
      y: view.getFloat32(at + 4, true),
      level: view.getUint8(at + 8),
    })),
  };
  return { layers, things };
}

/** @type {(view: DataView, at: number) => Prop} */
const propAt = (view, at) => ({
  x: view.getFloat32(at, true),
  y: view.getFloat32(at + 4, true),
  heading: view.getFloat32(at + 8, true),
  kind: view.getUint16(at + 12, true),
});

/** @template T @param {unknown} bytes @param {number} size @param {(view: DataView, at: number) => T} read */
function records(bytes, size, read) {
  if (!(bytes instanceof Uint8Array) || bytes.length % size)
    throw new Malformed("its things have the wrong size");
  const view = new DataView(bytes.buffer);
  return Array.from({ length: bytes.length / size }, (_, n) => read(view, n * size));
}

/** @param {Uint8Array<ArrayBuffer>} blob */
async function inflate(blob) {
  const reader = new Blob([blob])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .getReader();
  const whole = new Uint8Array(MOST_BYTES);
  for (let size = 0; ;) {
    const { value } = await reader.read().catch((cause) => {
      throw new Malformed("it cannot be decompressed", { cause });
    });
    if (!value) return whole.subarray(0, size);
    if (size + value.length > MOST_BYTES) throw new Malformed("it is too large");
    whole.set(value, size);
    size += value.length;
  }
}
