/** Chooses the moment that is drawn, in the server's ticks. */
export declare class ViewClock {
    #private;
    ticksPerMs: number;
    tick: number;
    /** The view of the latest frame. */
    frameTick: number;
    newestTick: number;
    /** A sleeping world's ticks pass with no snapshot, so the view does not wait for one. */
    isAsleep: boolean;
    /** @param {number} tickHz */
    constructor(tickHz: number);
    /** @type {(tick: number, nowMs: number) => void} */
    noteSnapshot(tick: number, nowMs: number): void;
    /** @param {number} nowMs */
    noteFrame(nowMs: number): void;
}
