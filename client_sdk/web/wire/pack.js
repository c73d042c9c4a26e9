const MAX_DEPTH = 32;
const utf8 = new TextEncoder();
const scratch = new DataView(new ArrayBuffer(8));

/**
 * Encodes a value as msgpack, with every number and length in its shortest form.
 * @param {unknown} value
 * @param {number[]} [out] bytes to put before it
 * @throws {TypeError} for what msgpack cannot hold
 */
export function pack(value, out = []) {
  write(value, out, 0);
  return Uint8Array.from(out);
}

/** @type {(value: unknown, out: number[], depth: number) => void} */
function write(value, out, depth) {
  if (depth > MAX_DEPTH) throw new TypeError(`a value is nested over ${MAX_DEPTH} deep`);
  if (value === null || value === undefined) {
    out.push(0xc0);
  } else if (typeof value === "boolean") {
    out.push(value ? 0xc3 : 0xc2);
  } else if (typeof value === "bigint") {
    whole(value, out);
  } else if (typeof value === "number") {
    if (Number.isSafeInteger(value)) return whole(BigInt(value), out);
    scratch.setFloat64(0, value);
    out.push(0xcb, ...new Uint8Array(scratch.buffer));
  } else if (typeof value === "string") {
    const bytes = utf8.encode(value);
    if (bytes.length < 32) out.push(0xa0 + bytes.length);
    else sized(0xd9, bytes.length, out);
    for (const byte of bytes) out.push(byte);
  } else if (value instanceof Uint8Array) {
    sized(0xc4, value.length, out);
    for (const byte of value) out.push(byte);
  } else if (Array.isArray(value)) {
    counted(0x90, 0xdc, value.length, out);
    for (const item of value) write(item, out, depth + 1);
  } else if (value instanceof Map || isPlain(value)) {
    const pairs = value instanceof Map ? [...value] : Object.entries(value);
    if (!pairs.every(([key]) => isKey(key)))
      throw new TypeError("a key is not text, bytes or a whole number");
    counted(0x80, 0xde, pairs.length, out);
    for (const pair of pairs) for (const part of pair) write(part, out, depth + 1);
  } else {
    throw new TypeError(`${value.constructor?.name ?? typeof value} is not plain data`);
  }
}

/**
 * Whether it is an object as `{}` makes them.
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isPlain(value) {
  const prototype = typeof value === "object" && value !== null && Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** @param {unknown} key */
const isKey = (key) =>
  ["string", "bigint"].includes(typeof key) ||
  Number.isSafeInteger(key) ||
  key instanceof Uint8Array;

/** @type {(value: bigint, out: number[]) => void} */
function whole(value, out) {
  if (value >= -32n && value < 128n) return void out.push(Number(value) & 255);
  const [tag, wrap] = value < 0n ? [0xd0, BigInt.asIntN] : [0xcc, BigInt.asUintN];
  const power = [8, 16, 32, 64].findIndex((bits) => wrap(bits, value) === value);
  if (power < 0) throw new TypeError(`${value} does not fit in 64 bits`);
  scratch.setBigUint64(0, BigInt.asUintN(64, value));
  out.push(tag + power, ...new Uint8Array(scratch.buffer, 8 - (1 << power)));
}

/** @type {(tag: number, size: number, out: number[]) => void} */
function sized(tag, size, out) {
  const power = size < 2 ** 8 ? 0 : size < 2 ** 16 ? 1 : 2;
  scratch.setUint32(4, size);
  out.push(tag + power, ...new Uint8Array(scratch.buffer, 8 - (1 << power)));
}

/** @type {(shortTag: number, longTag: number, count: number, out: number[]) => void} */
function counted(shortTag, longTag, count, out) {
  if (count < 16) out.push(shortTag + count);
  else if (count < 2 ** 16) out.push(longTag, count >> 8, count & 255);
  else sized(longTag - 1, count, out);
}
