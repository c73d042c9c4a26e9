import { Flag } from "../wire/messages.js";
import { newPose, serverPose } from "./pose.js";
import { Track } from "./track.js";
import { ViewClock } from "./view_clock.js";

/** @typedef {import("./pose.js").Pose} Pose */
/**
 * What a track needs to know of the snapshot that brings it a sample.
 * @typedef {object} Moment
 * @property {number} tick
 * @property {number} previousTick
 * @property {number} heldBackTick that of the latest earlier snapshot with HELD_BACK
 * @property {number} maxGapTicks
 * @property {number} viewTick
 * @property {number} oldestViewTick no later frame is drawn before this
 */

const MAX_GAP_S = 2;
/** How far before the view a frame can be stamped. */
const SPARE_S = 0.1;
/** The most that is kept, however far behind the view is. */
const KEPT_S = 2;

/** Interpolation: feeds each entity's track, and reads it at the view tick. */
export class Drawing {
  #heldBackTick = -Infinity;
  #pose = newPose();

  /** @param {number} tickHz */
  constructor(tickHz) {
    this.tickHz = tickHz;
    this.clock = new ViewClock(tickHz);
  }

  /** @type {(replica: import("../mirror/replica.js").Replica, tick: number, flags: number, nowMs: number) => void} */
  noteSnapshot(replica, tick, flags, nowMs) {
    const previousTick = this.clock.isAsleep ? tick - 1 : this.clock.newestTick;
    this.clock.noteSnapshot(tick, nowMs);
    this.clock.isAsleep = Boolean(flags & Flag.ASLEEP);
    const viewTick = this.clock.tick;
    const moment = {
      tick,
      previousTick,
      heldBackTick: this.#heldBackTick,
      maxGapTicks: MAX_GAP_S * this.tickHz,
      viewTick,
      oldestViewTick: Math.max(viewTick - SPARE_S * this.tickHz, tick - KEPT_S * this.tickHz - 2),
    };
    for (const row of replica.entered) {
      if (row.layout.pose)
        row.track = new Track(row.layout, tick, serverPose(row, this.#pose), viewTick);
    }
    for (const row of replica.changed) row.track?.add(serverPose(row, this.#pose), moment);
    if (flags & Flag.HELD_BACK) this.#heldBackTick = tick;
  }
}
