/** @import { Client } from "../index.js" */

const WINDOW_MS = 1000;

/** What the link brings and what a frame costs, averaged over the last second. */
export class Meter {
  bytesPerS = 0;
  /** For each frame. */
  decodeMs = 0;
  /** For each frame, the viewer's own script. The browser rasterises later. */
  drawMs = 0;
  /** Since the start. */
  totals = { frames: 0, drawMs: 0 };
  #last = { atMs: performance.now(), bytes: 0, decodeMs: 0, frames: 0, drawMs: 0 };
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** @type {(startedMs: number, endedMs: number) => void} */
  noteFrame(startedMs, endedMs) {
    this.totals.frames++;
    this.totals.drawMs += endedMs - startedMs;
    const last = this.#last;
    if (endedMs - last.atMs < WINDOW_MS) return;
    const now = {
      atMs: endedMs,
      bytes: this.#client.bytesReceived,
      decodeMs: this.#client.decodeMs,
      ...this.totals,
    };
    this.bytesPerS = (1000 * (now.bytes - last.bytes)) / (now.atMs - last.atMs);
    this.decodeMs = (now.decodeMs - last.decodeMs) / (now.frames - last.frames);
    this.drawMs = (now.drawMs - last.drawMs) / (now.frames - last.frames);
    this.#last = now;
  }
}
