import { CommandError } from "../errors.js";
import { rowOf } from "../mirror/entity.js";
import * as messages from "../wire/messages.js";
import { isPlain } from "../wire/pack.js";

/** @typedef {{bytes: Uint8Array, resolve: (value: any) => void, reject: (error: Error) => void}} Waiting */

const MAX_WAITING = 1024;
const MAX_BYTES = 65536;
// A server with the default limits closes a link that sends much more than this.
const [COMMANDS_PER_S, BYTES_PER_S, BURST_MS] = [120, 100_000, 1500];

/** Commands from the call to the answer, over any number of links. */
export class Commands {
  /** @type {Map<number, Waiting>} */
  #waiting = new Map();
  #made = 0;
  #sent = 0;
  #paidUntilMs = -Infinity;

  /** @type {(name: string, fields: Record<string, unknown>) => Promise<any>} */
  add(name, fields) {
    return new Promise((resolve, reject) => {
      if (this.#waiting.size >= MAX_WAITING)
        throw new CommandError("busy", `${MAX_WAITING} commands are waiting.`);
      const bytes = encode(this.#made + 1, name, fields);
      this.#waiting.set(++this.#made, { bytes, resolve, reject });
    });
  }

  get areWaiting() {
    return this.#waiting.size > 0;
  }

  /** @param {number} received the number of the last command that the session has */
  resendAfter(received) {
    this.#sent = received;
  }

  /** @type {(nowMs: number, send: (bytes: Uint8Array) => void) => void} */
  flush(nowMs, send) {
    while (this.#sent < this.#made && this.#paidUntilMs <= nowMs) {
      const bytes = this.#waiting.get(++this.#sent)?.bytes;
      if (!bytes) continue;
      const costMs = 1000 * Math.max(1 / COMMANDS_PER_S, bytes.length / BYTES_PER_S);
      this.#paidUntilMs = Math.max(this.#paidUntilMs, nowMs - BURST_MS) + costMs;
      send(bytes);
    }
  }

  /** Settles a command, if it waits. @param {any[]} item `reply` or `error` mail */
  answer([kind, number, value, message]) {
    const waiting = this.#waiting.get(number);
    this.#waiting.delete(number);
    if (kind === "reply") waiting?.resolve(value);
    else waiting?.reject(new CommandError(value, message));
  }

  /** The session is over. @param {Error} error */
  abandon(error) {
    for (const { reject } of this.#waiting.values()) reject(error);
    this.#waiting.clear();
    this.#made = this.#sent = 0;
  }
}

/** Refuses here what the server would end the session for. @type {typeof messages.command} */
function encode(number, name, fields) {
  if (typeof name !== "string" || !isPlain(fields)) {
    throw new CommandError("invalid", "A command takes a name and an object of fields.");
  }
  const plain = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, rowOf(value)?.id ?? value]);
  let bytes;
  try {
    bytes = messages.command(number, name, Object.fromEntries(plain));
  } catch (error) {
    throw new CommandError(
      "invalid",
      `${name} cannot be sent: ${/** @type {Error} */ (error).message}.`,
    );
  }
  if (bytes.length <= MAX_BYTES) return bytes;
  throw new CommandError(
    "invalid",
    `${name} takes ${bytes.length} bytes, and the limit is ${MAX_BYTES}.`,
  );
}
