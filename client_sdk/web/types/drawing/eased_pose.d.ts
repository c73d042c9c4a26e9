export type Pose = import("./pose.js").Pose;
/** How a predicted entity is drawn: between its last steps, plus what is left of its corrections. */
export declare class EasedPose {
    #private;
    /**
     * @param {Pose} pose
     * @param {number} teleportM a longer step or correction is drawn as a jump
     */
    constructor(pose: Pose, teleportM: number);
    /** @param {Pose} pose */
    step(pose: Pose): void;
    /** Moves the latest step without moving what is drawn now. @type {(pose: Pose, nowMs: number) => void} */
    correct(pose: import("./pose.js").Pose, nowMs: number): void;
    /** @type {(ticksSinceStep: number, nowMs: number, out: Pose) => Pose} */
    poseAt(ticksSinceStep: number, nowMs: number, out: import("./pose.js").Pose): import("./pose.js").Pose;
}
