export type Row = import("../mirror/entity.js").Row;
export type Field = import("../mirror/field.js").Field;
export type Pose = import("../drawing/pose.js").Pose;
export type Input = Record<string, any>;
export type BoundStep = (entity: import("../mirror/entity.js").Entity, input: Input, dtS: number) => void;
export type Controlled = {
    /**
     * those that a step can write
     */
    fields: Field[];
    /**
     * their prediction
     */
    values: any[];
    /**
     * those that a step has changed
     */
    written: Set<Field>;
    /**
     * the server's
     */
    pose: Pose | null;
};
/** Runs the game's step over the inputs that the server has yet to apply. */
export declare class Predictor {
    #private;
    corrections: number;
    /** @type {BoundStep | null} */
    step: BoundStep | null;
    /**
     * Inputs are numbered afresh on each link.
     * @param {number} tickHz
     * @param {number} [resent] how many of the latest are sent again on this one
     */
    startLink(tickHz: number, resent?: number): void;
    /** @param {Input | null} input the one that was sent for this tick, if any */
    advance(input: Input | null): void;
    /**
     * Goes back to the server's state, and runs the unacknowledged inputs again.
     * @param {import("../mirror/replica.js").Replica} replica
     * @param {{sessionId: number | null, appliedNumber: number, isRunning: boolean, nowMs: number}} snapshot
     * @returns {[import("../mirror/entity.js").Entity, Input[], Pose, Pose][]} what the server newly applied
     */
    reconcile(replica: import("../mirror/replica.js").Replica, { sessionId, appliedNumber, isRunning, nowMs }: {
        sessionId: number | null;
        appliedNumber: number;
        isRunning: boolean;
        nowMs: number;
    }): [import("../mirror/entity.js").Entity, Input[], Pose, Pose][];
}
