import { wrapped } from "./pose.js";

/** @typedef {import("./pose.js").Pose} Pose */

const [TICK, X, Y, Z, HEADING, WIDTH] = [0, 1, 2, 3, 4, 5];
const DELAY_PER_TICK = 0.25;

/** The recent poses of one entity, and how far behind the view it is drawn. */
export class Track {
  /** Samples of WIDTH numbers, oldest first, from `#first` up to `#end`. */
  #samples = new Float64Array(8 * WIDTH);
  #first = 0;
  #end = 0;
  #gap;
  #span;
  #delay;
  #delayAtView;
  #layout;

  /**
   * @param {import("../mirror/schema.js").Layout} layout
   * @param {number} tick
   * @param {Pose} pose
   * @param {number} viewTick
   */
  constructor(layout, tick, pose, viewTick) {
    this.#layout = layout;
    this.#gap = this.#span = layout.periodTicks;
    this.#delay = this.#span - 1;
    this.#delayAtView = viewTick;
    this.#push(tick, pose.x, pose.y, pose.z, pose.heading);
  }

  /**
   * Adds a sample, if the pose is new.
   * @param {Pose} pose
   * @param {import("./drawing.js").Moment} moment
   */
  add(pose, { tick, previousTick, heldBackTick, maxGapTicks, viewTick, oldestViewTick }) {
    const s = this.#samples;
    const last = this.#end - WIDTH;
    const lastTick = s[last + TICK];
    const x = s[last + X];
    const y = s[last + Y];
    const z = s[last + Z];
    const heading = s[last + HEADING];
    if (x === pose.x && y === pose.y && z === pose.z && heading === pose.heading) return;
    if (tick <= lastTick) {
      this.#end = last;
      return this.#push(lastTick, pose.x, pose.y, pose.z, pose.heading);
    }

    this.#delay = this.#delayAt(viewTick);
    this.#delayAtView = viewTick;
    const period = this.#layout.periodTicks;
    const gap = Math.min(
      1 + previousTick - lastTick,
      heldBackTick > lastTick ? maxGapTicks : period,
    );
    this.#span = Math.min(gap, this.#gap === 1 ? period : Math.max(period, 2 * this.#gap));
    this.#gap = gap;

    const neededTick = oldestViewTick - this.#delay;
    while (this.#first < last && s[this.#first + WIDTH + TICK] < neededTick) this.#first += WIDTH;
    const beganTick = previousTick - (this.#span - 1);
    if (beganTick > lastTick) this.#push(beganTick, x, y, z, heading);
    this.#push(tick, pose.x, pose.y, pose.z, pose.heading);
  }

  /** @type {(viewTick: number, newestTick: number, out: Pose) => Pose} */
  poseAt(viewTick, newestTick, out) {
    const s = this.#samples;
    const last = this.#end - WIDTH;
    // It goes on past its last sample only while no snapshot could have shown that it stopped.
    const coasts = viewTick > newestTick && s[last + TICK] + this.#span > newestTick;
    const tick = Math.min(viewTick - this.#delayAt(viewTick), coasts ? Infinity : s[last + TICK]);
    let to = last;
    while (to > this.#first + WIDTH && s[to - WIDTH + TICK] > tick) to -= WIDTH;
    const from = Math.max(to - WIDTH, this.#first);

    const ticks = s[to + TICK] - s[from + TICK];
    const dx = s[to + X] - s[from + X];
    const dy = s[to + Y] - s[from + Y];
    const dz = s[to + Z] - s[from + Z];
    let share = ticks ? Math.max(0, (tick - s[from + TICK]) / ticks) : 0;
    const reachM = this.#layout.teleportMPerTick * ticks;
    if (dx * dx + dy * dy + dz * dz > reachM * reachM) share = share < 1 ? 0 : 1;

    out.x = s[from + X] + dx * share;
    out.y = s[from + Y] + dy * share;
    out.z = s[from + Z] + dz * share;
    out.heading = wrapped(s[from + HEADING] + wrapped(s[to + HEADING] - s[from + HEADING]) * share);
    return out;
  }

  /** @param {number} viewTick */
  #delayAt(viewTick) {
    const most = Math.max(0, viewTick - this.#delayAtView) * DELAY_PER_TICK;
    return this.#delay + Math.min(Math.max(this.#span - 1 - this.#delay, -most), most);
  }

  /** @type {(tick: number, x: number, y: number, z: number, heading: number) => void} */
  #push(tick, x, y, z, heading) {
    if (this.#end === this.#samples.length) this.#makeRoom();
    const s = this.#samples;
    const at = this.#end;
    s[at + TICK] = tick;
    s[at + X] = x;
    s[at + Y] = y;
    s[at + Z] = z;
    s[at + HEADING] = heading;
    this.#end += WIDTH;
  }

  #makeRoom() {
    const old = this.#samples.copyWithin(0, this.#first);
    this.#end -= this.#first;
    this.#first = 0;
    if (this.#end * 2 <= old.length) return;
    this.#samples = new Float64Array(old.length * 2);
    this.#samples.set(old);
  }
}
