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
  newestTick = 0;
  #atMs = NaN;
  /** @type {{atMs: number, ticks: number}[]} */
  #offsets = [];

  /** @param {number} tickHz */
  constructor(tickHz) {
    this.ticksPerMs = tickHz / 1000;
  }

  /** @type {(tick: number, nowMs: number) => void} */
  noteSnapshot(tick, nowMs) {
    if (!this.#offsets.length) [this.tick, this.#atMs] = [tick, nowMs];
    this.newestTick = tick;
    this.#offsets.push({ atMs: nowMs, ticks: tick - nowMs * this.ticksPerMs });
    while (this.#offsets[0].atMs < nowMs - WINDOW_MS) this.#offsets.shift();
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    const elapsedMs = nowMs - this.#atMs;
    if (!(elapsedMs > 0)) return;
    this.#atMs = nowMs;
    const perMs = this.ticksPerMs;
    let lowest = Infinity;
    let highest = -Infinity;
    for (const { ticks } of this.#offsets) {
      lowest = Math.min(lowest, ticks);
      highest = Math.max(highest, ticks);
    }
    const aim = nowMs * perMs + Math.max(lowest, highest - MAX_JITTER_MS * perMs) - MARGIN_TICKS;
    const elapsed = elapsedMs * perMs;
    const behind = aim - (this.tick + elapsed);
    const wanted = elapsed + behind * (1 - Math.exp(-elapsedMs / CLOSING_MS));
    const eased = this.tick + Math.min(Math.max(wanted, elapsed * SLOWEST), elapsed * FASTEST);
    const next = behind > JUMP_MS * perMs ? aim : eased;
    this.tick = Math.max(this.tick, Math.min(next, this.newestTick + MAX_AHEAD_MS * perMs));
  }
}
