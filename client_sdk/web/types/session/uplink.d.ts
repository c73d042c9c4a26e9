export type Sample = import("./controls.js").Sample;
export type Source = {
    /**
     * gives one tick's input
     */
    take: (skipped: boolean) => Sample | null;
    /**
     * whether the next input would be news
     */
    differsFrom: (sentSteps: number[]) => boolean;
    /**
     * in lockstep, whether the player has decided
     */
    isReady: () => boolean;
};
/** When one link's inputs, acknowledgements and pings go out: by the tick, asleep, or in lockstep. */
export declare class Uplink {
    #private;
    tickMs: number;
    send: (bytes: Uint8Array) => void;
    /** When the latest input was due. */
    steppedAtMs: number;
    isAsleep: boolean;
    inputsSent: number;
    inputsApplied: number;
    /**
     * @param {import("./session.js").Session} session
     * @param {Source} source
     * @param {(bytes: Uint8Array) => void} send
     */
    constructor(session: import("./session.js").Session, source: Source, send: (bytes: Uint8Array) => void);
    get nextSnapshot(): number;
    /** When the next input is due by the clock. */
    get dueAtMs(): number;
    /** @type {(sizeBytes: number, flags: number, appliedNumber: number, nowMs: number) => void} */
    noteSnapshot(sizeBytes: number, flags: number, appliedNumber: number, nowMs: number): void;
    /**
     * Goes on from the link to the shard before, with the inputs that it had not applied.
     * @param {Uplink} before
     * @param {number} applied
     * @returns {number | null} how many those are, or null if they are no longer at hand
     */
    follow(before: Uplink, applied: number): number | null;
    /** @param {number} nowMs */
    noteTimer(nowMs: number): void;
    /**
     * Sends what is due.
     * @param {number} nowMs
     * @param {number} quietPingMs how long a link with no snapshots to expect goes without a ping
     */
    advance(nowMs: number, quietPingMs: number): void;
    /** Acknowledges now, if no timer can be trusted to send the next input. @param {number} nowMs */
    acknowledgeIfThrottled(nowMs: number): void;
}
