import { Malformed } from "../errors.js";

/** Reads numbers from a message, and never past its end. */
export class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.at = 0;
  }

  get left() {
    return this.bytes.length - this.at;
  }

  /** Moves past `size` bytes, and gives the offset of the first. @param {number} size */
  skip(size) {
    if (size > this.left) throw new Malformed("a message is cut short");
    return (this.at += size) - size;
  }

  /** @param {number} size */
  take(size) {
    return this.bytes.subarray(this.skip(size), this.at);
  }

  u8() {
    return this.bytes[this.skip(1)];
  }

  u16() {
    return this.view.getUint16(this.skip(2), true);
  }

  u32() {
    return this.view.getUint32(this.skip(4), true);
  }

  f64() {
    return this.view.getFloat64(this.skip(8), true);
  }

  varint() {
    let value = 0;
    for (let size = 0, weight = 1; size < 8; size++, weight *= 128) {
      const byte = this.u8();
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
    throw new Malformed("a number is longer than 8 bytes");
  }

  signed() {
    // The sign is taken off first, because the zigzag form of a safe integer need not be one.
    const first = this.u8();
    const size = ((first & 127) >> 1) + (first < 128 ? 0 : this.varint() * 64);
    if (size > Number.MAX_SAFE_INTEGER) throw new Malformed("a number is above 2^53 - 1");
    return first & 1 ? -size - 1 : size;
  }
}
