import * as messages from "../wire/messages.js";

const PING_MS = 1000;
const [CATCH_UP_INPUTS, CATCH_UP_MS] = [4, 100];
/** Timers that are later than this are being throttled, as in a hidden tab. */
const THROTTLED_MS = 100;
const [BARE_ACK_MS, BARE_ACK_BYTES] = [25, 8192];

/** When one link's inputs, acknowledgements and pings go out. */
export class Uplink {
  /** When the latest input was due. */
  steppedAtMs = NaN;
  #snapshot = 0;
  #inputs = 0;
  #unackedBytes = 0;
  #skipsNext = false;
  #pingAtMs = -Infinity;
  #bareAckAtMs = -Infinity;
  #timerAtMs = -Infinity;

  /**
   * @param {number} tickHz
   * @param {(bytes: Uint8Array) => void} send
   */
  constructor(tickHz, send) {
    this.tickMs = 1000 / tickHz;
    this.send = send;
  }

  get nextSnapshot() {
    return (this.#snapshot + 1) & 0xffff;
  }

  /** @type {(sizeBytes: number, isAhead: boolean, nowMs: number) => void} */
  noteSnapshot(sizeBytes, isAhead, nowMs) {
    this.#snapshot = this.nextSnapshot;
    this.#unackedBytes += sizeBytes;
    this.#skipsNext ||= isAhead;
    if (!Number.isNaN(this.steppedAtMs)) return;
    this.steppedAtMs = nowMs - this.tickMs;
    this.#timerAtMs = nowMs;
  }

  /** @param {number} nowMs */
  noteTimer(nowMs) {
    this.#timerAtMs = nowMs;
  }

  /**
   * Sends what is due.
   * @param {number} nowMs
   * @param {(skipped: boolean) => import("./controls.js").Sample | null} step gives one tick's input
   */
  advance(nowMs, step) {
    const due = Math.floor((nowMs - this.steppedAtMs) / this.tickMs + 1e-6);
    const most = Math.max(CATCH_UP_INPUTS, Math.floor(CATCH_UP_MS / this.tickMs));
    if (due > 0) this.steppedAtMs += due * this.tickMs;
    for (let left = Math.min(due, most); left > 0; left--) {
      const sample = step(this.#skipsNext);
      this.#skipsNext = false;
      if (!sample) this.send(messages.acknowledgement(this.#snapshot));
      else this.send(messages.input(this.#snapshot, ++this.#inputs, sample.steps, sample.viewTick));
      this.#unackedBytes = 0;
    }
    if (nowMs >= this.#pingAtMs) {
      this.#pingAtMs = nowMs + PING_MS;
      this.send(messages.ping(nowMs));
    }
  }

  /** Acknowledges now, if no timer can be trusted to send the next input. @param {number} nowMs */
  acknowledgeIfThrottled(nowMs) {
    if (!this.#unackedBytes || nowMs - this.#timerAtMs < THROTTLED_MS + this.tickMs) return;
    if (nowMs - this.#bareAckAtMs < BARE_ACK_MS && this.#unackedBytes < BARE_ACK_BYTES) return;
    this.#bareAckAtMs = nowMs;
    this.#unackedBytes = 0;
    this.send(messages.acknowledgement(this.#snapshot));
  }
}
