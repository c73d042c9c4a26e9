import { ViewClock } from "./view_clock.js";
export type Pose = import("./pose.js").Pose;
export type Moment = {
    tick: number;
    previousTick: number;
    /**
     * that of the latest earlier snapshot with HELD_BACK
     */
    heldBackTick: number;
    maxGapTicks: number;
    viewTick: number;
    /**
     * no later frame is drawn before this
     */
    oldestViewTick: number;
};
/** Interpolation: feeds each entity's track, and reads it at the view tick. */
export declare class Drawing {
    #private;
    tickHz: number;
    clock: ViewClock;
    /** @param {number} tickHz */
    constructor(tickHz: number);
    /** @type {(replica: import("../mirror/replica.js").Replica, tick: number, flags: number, nowMs: number) => void} */
    noteSnapshot(replica: import("../mirror/replica.js").Replica, tick: number, flags: number, nowMs: number): void;
}
