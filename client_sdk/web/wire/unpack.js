import { Malformed } from "../errors.js";
import { Reader } from "./reader.js";

const MAX_DEPTH = 128;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * Decodes one msgpack value. A map is an object if all its keys are text, and otherwise a `Map`.
 * A whole number that is not a safe integer is a `bigint`.
 * @param {Uint8Array} bytes
 * @returns {any}
 */
export function unpack(bytes) {
  const reader = new Reader(bytes);
  const value = read(reader, 0);
  if (reader.left) throw new Malformed("bytes follow a msgpack value");
  return value;
}

/** @type {(reader: Reader, depth: number) => unknown} */
function read(reader, depth) {
  if (depth > MAX_DEPTH) throw new Malformed(`a value is nested over ${MAX_DEPTH} deep`);
  const tag = reader.u8();
  if (tag < 0x80) return tag;
  if (tag < 0x90) return map(reader, tag - 0x80, depth);
  if (tag < 0xa0) return list(reader, tag - 0x90, depth);
  if (tag < 0xc0) return text(reader, tag - 0xa0);
  if (tag >= 0xe0) return tag - 0x100;
  if (tag === 0xc0) return null;
  if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
  if (tag >= 0xc4 && tag <= 0xc6) return new Uint8Array(reader.take(unsigned(reader, tag - 0xc4)));
  if (tag === 0xca) return reader.view.getFloat32(reader.skip(4));
  if (tag === 0xcb) return reader.view.getFloat64(reader.skip(8));
  if (tag >= 0xcc && tag <= 0xce) return unsigned(reader, tag - 0xcc);
  if (tag === 0xcf) return narrowed(reader.view.getBigUint64(reader.skip(8)));
  if (tag === 0xd0) return reader.view.getInt8(reader.skip(1));
  if (tag === 0xd1) return reader.view.getInt16(reader.skip(2));
  if (tag === 0xd2) return reader.view.getInt32(reader.skip(4));
  if (tag === 0xd3) return narrowed(reader.view.getBigInt64(reader.skip(8)));
  if (tag >= 0xd9 && tag <= 0xdb) return text(reader, unsigned(reader, tag - 0xd9));
  if (tag === 0xdc || tag === 0xdd) return list(reader, unsigned(reader, tag - 0xdb), depth);
  if (tag === 0xde || tag === 0xdf) return map(reader, unsigned(reader, tag - 0xdd), depth);
  throw new Malformed(`the msgpack type 0x${tag.toString(16)} is not used`);
}

/** A big-endian number of `2 ** power` bytes. @type {(reader: Reader, power: number) => number} */
function unsigned(reader, power) {
  let value = 0;
  for (let left = 1 << power; left; left--) value = value * 256 + reader.u8();
  return value;
}

/** @param {bigint} value */
function narrowed(value) {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** @type {(reader: Reader, size: number) => string} */
function text(reader, size) {
  const bytes = reader.take(size);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Malformed("a text is not UTF-8");
  }
}

/** @type {(reader: Reader, length: number, depth: number) => unknown[]} */
function list(reader, length, depth) {
  const items = [];
  while (items.length < length) items.push(read(reader, depth + 1));
  return items;
}

/** @type {(reader: Reader, length: number, depth: number) => object} */
function map(reader, length, depth) {
  /** @type {[unknown, unknown][]} */
  const pairs = [];
  while (pairs.length < length) pairs.push([read(reader, depth + 1), read(reader, depth + 1)]);
  return pairs.every(([key]) => typeof key === "string")
    ? Object.fromEntries(pairs)
    : new Map(pairs);
}
