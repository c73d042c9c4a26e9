const WINDOW_MS = 2000;
const MARGIN_TICKS = 1.25;
const MAX_JITTER_MS = 200;
const CLOSING_MS = 250;
const [SLOWEST, FASTEST] = [0.75, 2];
const JUMP_MS = 1000;
const MAX_AHEAD_MS = 100;

/** Chooses the moment that is drawn, in the server's ticks. */
export class ViewClock {
  tick = 0;
  /** The view of the latest frame. */
  frameTick = 0;
  newestTick = 0;
  /** A sleeping world's ticks pass with no snapshot, so the view does not wait for one. */
  isAsleep = false;
  #atMs = NaN;
  #offset = 0;
  /** @type {{atMs: number, offset: number}[]} */
  #arrivals = [];

  /** @param {number} tickHz */
  constructor(tickHz) {
    this.ticksPerMs = tickHz / 1000;
  }

  /** @type {(tick: number, nowMs: number) => void} */
  noteSnapshot(tick, nowMs) {
    const arrivals = this.#arrivals;
    if (arrivals.length) this.#advance(nowMs);
    else [this.tick, this.frameTick, this.#atMs] = [tick, tick, nowMs];
    arrivals.push({ atMs: nowMs, offset: tick - nowMs * this.ticksPerMs });
    while (arrivals[0].atMs < nowMs - WINDOW_MS) arrivals.shift();
    let [lowest, highest] = [Infinity, -Infinity];
    for (const { offset } of arrivals) {
      lowest = Math.min(lowest, offset);
      highest = Math.max(highest, offset);
    }
    this.#offset = Math.max(lowest, highest - MAX_JITTER_MS * this.ticksPerMs);
    this.newestTick = tick;
    this.#advance(nowMs);
  }

  /** @param {number} nowMs */
  noteFrame(nowMs) {
    if (!this.#arrivals.length) return;
    this.#advance(nowMs);
    // A browser stamps a frame with its start, which can be before the latest snapshot came.
    const earlierTicks = (this.#atMs - nowMs) * this.ticksPerMs;
    this.frameTick = Math.max(this.frameTick, this.tick - earlierTicks);
  }

  /** @param {number} nowMs */
  #advance(nowMs) {
    if (nowMs < this.#atMs) return;
    const perMs = this.ticksPerMs;
    const passedMs = nowMs - this.#atMs;
    const passed = passedMs * perMs;
    this.#atMs = nowMs;
    const aim = nowMs * perMs + this.#offset - MARGIN_TICKS;
    const behind = aim - (this.tick + passed);
    const gained = passed + behind * Math.min(passedMs / CLOSING_MS, 1);
    const eased = this.tick + Math.min(Math.max(gained, passed * SLOWEST), passed * FASTEST);
    const next = behind > JUMP_MS * perMs ? aim : eased;
    const limit = this.isAsleep ? Infinity : this.newestTick + MAX_AHEAD_MS * perMs;
    this.tick = Math.max(this.tick, Math.min(next, limit));
  }
}
