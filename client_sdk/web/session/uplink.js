import * as messages from "../wire/messages.js";

/** @typedef {import("./controls.js").Sample} Sample */
/**
 * Where a link's inputs come from.
 * @typedef {object} Source
 * @property {(skipped: boolean) => Sample | null} take gives one tick's input
 * @property {(sentSteps: number[]) => boolean} differsFrom whether the next input would be news
 * @property {() => boolean} isReady in lockstep, whether the player has decided
 */

const PING_MS = 1000;
const MOST_RESENT_INPUTS = 32;
const [CATCH_UP_INPUTS, CATCH_UP_MS] = [4, 100];
/** Timers that are later than this are being throttled, as in a hidden tab. */
const THROTTLED_MS = 100;
const [BARE_ACK_MS, BARE_ACK_BYTES, BARE_ACK_SNAPSHOTS] = [25, 8192, 4];

/** When one link's inputs, acknowledgements and pings go out: by the tick, asleep, or in lockstep. */
export class Uplink {
  /** When the latest input was due. */
  steppedAtMs = NaN;
  isAsleep = false;
  inputsSent = 0;
  inputsApplied = 0;
  #isSynced = false;
  #snapshot = 0;
  /** @type {number[] | null} */
  #sentSteps = null;
  /** @type {Sample[]} */
  #recent = [];
  #unackedBytes = 0;
  #unackedSnapshots = 0;
  #skipsNext = false;
  #pingedAtMs = -Infinity;
  #heardAtMs = -Infinity;
  #bareAckAtMs = -Infinity;
  #timerAtMs = -Infinity;
  #session;
  #source;

  /**
   * @param {import("./session.js").Session} session
   * @param {Source} source
   * @param {(bytes: Uint8Array) => void} send
   */
  constructor(session, source, send) {
    this.#session = session;
    this.#source = source;
    this.tickMs = 1000 / session.schema.tick_hz;
    this.send = send;
  }

  get nextSnapshot() {
    return (this.#snapshot + 1) & 0xffff;
  }

  /** When the next input is due by the clock. */
  get dueAtMs() {
    return (this.#isTicking && this.steppedAtMs + this.tickMs) || Infinity;
  }

  get #isTicking() {
    if (this.#session.isLockstep) return false;
    return !this.isAsleep || !this.#sentSteps || this.#source.differsFrom(this.#sentSteps);
  }

  /** @type {(sizeBytes: number, flags: number, appliedNumber: number, nowMs: number) => void} */
  noteSnapshot(sizeBytes, flags, appliedNumber, nowMs) {
    if (Number.isNaN(this.steppedAtMs) || this.isAsleep) {
      this.steppedAtMs = nowMs - this.tickMs;
      this.#timerAtMs = nowMs;
    }
    this.#snapshot = this.nextSnapshot;
    this.#unackedBytes += sizeBytes;
    this.#unackedSnapshots++;
    if (this.#pingedAtMs > -Infinity) this.#heardAtMs = nowMs;
    this.inputsApplied += (appliedNumber - this.inputsApplied) & 0xffff;
    this.#isSynced ||= Boolean(flags & messages.Flag.SYNCED);
    this.#skipsNext ||= Boolean(flags & messages.Flag.AHEAD) && !this.#session.isLockstep;
    this.isAsleep = Boolean(flags & messages.Flag.ASLEEP);
    if (this.isAsleep) this.#acknowledge();
  }

  /**
   * Goes on from the link to the shard before, with the inputs that it had not applied.
   * @param {Uplink} before
   * @param {number} applied
   * @returns {number | null} how many those are, or null if they are no longer at hand
   */
  follow(before, applied) {
    const count = before.inputsSent - applied;
    if (!(count >= 0 && count <= before.#recent.length)) return null;
    this.steppedAtMs = before.steppedAtMs;
    this.#timerAtMs = before.#timerAtMs;
    for (const sample of before.#recent.slice(before.#recent.length - count)) this.#put(sample);
    return count;
  }

  /** @param {number} nowMs */
  noteTimer(nowMs) {
    this.#timerAtMs = nowMs;
    if (this.#session.isLockstep && this.#unackedSnapshots) this.#acknowledge();
  }

  /**
   * Sends what is due.
   * @param {number} nowMs
   * @param {number} quietPingMs how long a link with no snapshots to expect goes without a ping
   */
  advance(nowMs, quietPingMs) {
    const { isLockstep } = this.#session;
    if (isLockstep) this.#answer();
    else this.#tick(nowMs);
    const pingAtMs =
      isLockstep || this.isAsleep
        ? Math.max(this.#pingedAtMs, this.#heardAtMs) + quietPingMs
        : this.#pingedAtMs + PING_MS;
    if (nowMs < pingAtMs) return;
    this.#pingedAtMs = nowMs;
    this.send(messages.ping(nowMs));
  }

  /** Acknowledges now, if no timer can be trusted to send the next input. @param {number} nowMs */
  acknowledgeIfThrottled(nowMs) {
    if (this.#session.isLockstep) return;
    if (!this.#unackedBytes || nowMs - this.#timerAtMs < THROTTLED_MS + this.tickMs) return;
    if (nowMs - this.#bareAckAtMs < BARE_ACK_MS && this.#unackedBytes < BARE_ACK_BYTES) return;
    this.#bareAckAtMs = nowMs;
    this.#acknowledge();
  }

  /** @param {number} nowMs */
  #tick(nowMs) {
    const due = Math.floor((nowMs - this.steppedAtMs) / this.tickMs + 1e-6);
    const most = Math.max(CATCH_UP_INPUTS, Math.floor(CATCH_UP_MS / this.tickMs));
    if (due > 0) this.steppedAtMs += due * this.tickMs;
    for (let left = Math.min(due, most); left > 0 && this.#isTicking; left--) this.#sendInput();
  }

  #answer() {
    const isAwaited = this.#isSynced && this.inputsSent === this.inputsApplied;
    if (isAwaited && !this.#session.isSpectator && this.#source.isReady()) this.#sendInput();
    if (this.#unackedSnapshots >= BARE_ACK_SNAPSHOTS || this.#unackedBytes >= BARE_ACK_BYTES)
      this.#acknowledge();
  }

  #sendInput() {
    const sample = this.#source.take(this.#skipsNext);
    this.#skipsNext = false;
    if (sample) this.#put(sample);
    else this.#acknowledge();
  }

  /** @param {Sample} sample */
  #put(sample) {
    if (this.#recent.push(sample) > MOST_RESENT_INPUTS) this.#recent.shift();
    this.#sentSteps = sample.steps;
    this.#unackedBytes = this.#unackedSnapshots = 0;
    this.send(messages.input(this.#snapshot, ++this.inputsSent, sample.steps, sample.viewTick));
  }

  #acknowledge() {
    this.#unackedBytes = this.#unackedSnapshots = 0;
    this.send(messages.acknowledgement(this.#snapshot));
  }
}
