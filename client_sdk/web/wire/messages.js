// The kinds of message, and the bytes of those that a client sends.

import { pack } from "./pack.js";

const VERSION = 1;

export const Kind = {
  HELLO: 1,
  INPUT: 2,
  COMMAND: 3,
  PING: 4,
  MOVED: 6,
  LIST: 7,
  REPORT: 8,
  WELCOME: 16,
  SNAPSHOT: 17,
  PONG: 18,
  AUDIT: 19,
  ROOMS: 20,
  ROUTE: 22,
};
export const Flag = {
  RESET: 1,
  SYNCED: 2,
  HAS_MAIL: 4,
  HAS_EXACT: 8,
  HELD_BACK: 16,
  AHEAD: 32,
  ASLEEP: 64,
};
export const Close = {
  NORMAL: 1000,
  GOING_AWAY: 1001,
  LINK_LOST: 1006,
  RESTARTING: 1012,
  BAD_MESSAGE: 4000,
  HANDSHAKE_TIMEOUT: 4002,
  SILENT: 4008,
  REPLACED: 4011,
  NOT_AUTHENTICATED: 4020,
};

/** @param {number} value */
const u16 = (value) => [value & 255, (value >> 8) & 255];

/** @param {object} keys */
export const hello = (keys) => pack(keys, [Kind.HELLO, ...u16(VERSION)]);

/** @param {object} keys */
export const list = (keys) => pack(keys, [Kind.LIST, ...u16(VERSION)]);

/** @param {Record<string, unknown>} keys */
export const report = (keys) => pack(keys, [Kind.REPORT]);

export const moved = () => Uint8Array.of(Kind.MOVED);

/** @param {number} snapshot */
export const acknowledgement = (snapshot) => Uint8Array.of(Kind.INPUT, ...u16(snapshot));

/** @type {(number: number, name: string, fields: object) => Uint8Array} */
export const command = (number, name, fields) => pack([number, name, fields], [Kind.COMMAND]);

/** @type {(snapshot: number, number: number, steps: number[], viewTick: number | null) => Uint8Array} */
export function input(snapshot, number, steps, viewTick) {
  const out = [Kind.INPUT, ...u16(snapshot), ...u16(number)];
  for (const value of steps) {
    const size = value < 0 ? -value - 1 : value;
    let byte = (size % 64) * 2 + (value < 0 ? 1 : 0);
    for (let rest = Math.floor(size / 64); rest; rest = Math.floor(rest / 128)) {
      out.push(byte + 128);
      byte = rest % 128;
    }
    out.push(byte);
  }
  if (viewTick !== null) out.push(...u16(Math.round(viewTick * 64)));
  return Uint8Array.from(out);
}

/** @param {number} clock */
export function ping(clock) {
  const bytes = new Uint8Array(9).fill(Kind.PING);
  new DataView(bytes.buffer).setFloat64(1, clock, true);
  return bytes;
}
