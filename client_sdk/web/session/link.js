import { Close } from "../wire/messages.js";

/**
 * What a link needs of a WebSocket class. The standard one and that of the `ws` package have it.
 * @typedef {new (url: string) => {
 *   binaryType: string,
 *   readyState: number,
 *   send(data: any): void,
 *   close(code?: number, reason?: string): void,
 *   addEventListener(type: any, listener: (event: any) => void): void,
 * }} SocketClass
 */
/**
 * @typedef {object} LinkOwner
 * @property {() => number} now
 * @property {() => number} addedLatencyMs
 * @property {() => void} opened
 * @property {(data: unknown) => void} received
 * @property {(code: number, reason: string) => void} closed
 * @property {() => void} reschedule `dueAtMs` has changed
 */
/** @typedef {{dueAtMs: number, act: () => void}[]} Lane */

const OPEN = 1;

/** One WebSocket, with any added latency. Once it is closed, its owner hears no more of it. */
export class Link {
  #socket;
  #owner;
  /** @type {Lane} */
  #up = [];
  /** @type {Lane} */
  #down = [];
  #isOver = false;

  /**
   * @param {string} url
   * @param {SocketClass} Socket
   * @param {LinkOwner} owner
   */
  constructor(url, Socket, owner) {
    this.#owner = owner;
    const socket = (this.#socket = new Socket(url));
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.#isOver || owner.opened());
    socket.addEventListener("message", ({ data }) =>
      this.#delay(this.#down, () => owner.received(data)),
    );
    socket.addEventListener("close", ({ code, reason }) =>
      this.#delay(this.#down, () => owner.closed(code, reason)),
    );
    // Node sends no close event after a failed dial.
    socket.addEventListener("error", () =>
      this.#delay(this.#down, () => owner.closed(Close.LINK_LOST, "")),
    );
  }

  get dueAtMs() {
    return Math.min(this.#up[0]?.dueAtMs ?? Infinity, this.#down[0]?.dueAtMs ?? Infinity);
  }

  /** @param {Uint8Array} bytes */
  send(bytes) {
    const act = () => this.#socket.readyState === OPEN && this.#socket.send(bytes);
    if (!this.#up.length && !this.#owner.addedLatencyMs()) act();
    else this.#enqueue(this.#up, act);
  }

  /** Lets through what has waited long enough. */
  release() {
    const nowMs = this.#owner.now();
    for (const lane of [this.#up, this.#down])
      while (lane[0]?.dueAtMs <= nowMs) lane.shift()?.act();
  }

  /** @param {number} code */
  close(code) {
    if (code === Close.NORMAL) for (const { act } of this.#up) act();
    this.#isOver = true;
    this.#up.length = this.#down.length = 0;
    if (this.#socket.readyState <= OPEN) this.#socket.close(code);
  }

  /** @type {(lane: Lane, act: () => void) => void} */
  #delay(lane, act) {
    if (this.#isOver) return;
    if (!lane.length && !this.#owner.addedLatencyMs()) act();
    else this.#enqueue(lane, act);
    this.release();
  }

  /** @type {(lane: Lane, act: () => void) => void} */
  #enqueue(lane, act) {
    if (this.#isOver) return;
    lane.push({ dueAtMs: this.#owner.now() + this.#owner.addedLatencyMs() / 2, act });
    if (lane.length === 1) this.#owner.reschedule();
  }
}
