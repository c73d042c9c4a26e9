export type Pose = import("./pose.js").Pose;
/** The recent poses of one entity, and how far behind the view it is drawn. */
export declare class Track {
    #private;
    /**
     * @param {import("../mirror/schema.js").Layout} layout
     * @param {number} tick
     * @param {Pose} pose
     * @param {number} viewTick
     */
    constructor(layout: import("../mirror/schema.js").Layout, tick: number, pose: Pose, viewTick: number);
    /**
     * Adds a sample, if the pose is new.
     * @param {Pose} pose
     * @param {import("./drawing.js").Moment} moment
     */
    add(pose: Pose, { tick, previousTick, heldBackTick, maxGapTicks, viewTick, oldestViewTick }: import("./drawing.js").Moment): void;
    /** @type {(viewTick: number, newestTick: number, out: Pose) => Pose} */
    poseAt(viewTick: number, newestTick: number, out: import("./pose.js").Pose): import("./pose.js").Pose;
}
