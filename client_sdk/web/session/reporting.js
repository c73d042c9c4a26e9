import { report } from "../wire/messages.js";

/** @typedef {"desktop" | "phone" | "tablet" | "console" | "headset" | "bot" | "unknown"} Device */
/** @typedef {{frameMs?: number, error?: unknown, device?: Device}} Report */

const DEVICES = ["desktop", "phone", "tablet", "console", "headset", "bot", "unknown"];
const EVERY_MS = 2000;
const [MAX_FRAME_MS, MAX_ERRORS, MAX_ERROR_CHARS] = [60_000, 1000, 200];

const nothing = () => ({ frames: 0, totalMs: 0, worstMs: 0, errors: 0, error: "" });

/** Gathers what a client reports of itself, so that a call each frame makes few messages. */
export class Reporting {
  #device = "unknown";
  #dueMs = -Infinity;
  /** @type {ReturnType<typeof nothing> | null} */
  #news = null;

  /** @param {Report} given */
  add({ frameMs, error, device }) {
    if (device !== undefined && !DEVICES.includes(device))
      throw new TypeError(`A device is one of ${DEVICES.join(", ")}, not ${device}.`);
    if (frameMs !== undefined && !(typeof frameMs === "number" && frameMs >= 0))
      throw new TypeError(`frameMs must be a number, 0 or more, not ${frameMs}.`);
    const news = (this.#news ??= nothing());
    this.#device = device ?? this.#device;
    if (frameMs !== undefined) {
      const ms = Math.min(frameMs, MAX_FRAME_MS);
      news.frames += 1;
      news.totalMs += ms;
      news.worstMs = Math.max(news.worstMs, ms);
    }
    if (error !== undefined && error !== null) {
      news.errors = Math.min(news.errors + 1, MAX_ERRORS);
      // The cut may fall inside a pair of surrogates.
      news.error = String(error)
        .slice(0, MAX_ERROR_CHARS)
        .replace(/\p{Surrogate}/gu, "?");
    }
  }

  /** @param {number} nowMs @param {(bytes: Uint8Array) => void} send */
  flush(nowMs, send) {
    if (!this.#news || nowMs < this.#dueMs) return;
    const { frames, totalMs, worstMs, errors, error } = this.#news;
    const times = { frame_ms: Math.min(totalMs / frames, worstMs), worst_frame_ms: worstMs };
    [this.#news, this.#dueMs] = [null, nowMs + EVERY_MS];
    send(report({ device: this.#device, errors, error: error || null, ...(frames ? times : {}) }));
  }
}
