/** When one link's inputs, acknowledgements and pings go out. */
export declare class Uplink {
    #private;
    tickMs: number;
    send: (bytes: Uint8Array) => void;
    /** When the latest input was due. */
    steppedAtMs: number;
    /**
     * @param {number} tickHz
     * @param {(bytes: Uint8Array) => void} send
     */
    constructor(tickHz: number, send: (bytes: Uint8Array) => void);
    get nextSnapshot(): number;
    /** @type {(sizeBytes: number, isAhead: boolean, nowMs: number) => void} */
    noteSnapshot(sizeBytes: number, isAhead: boolean, nowMs: number): void;
    /** @param {number} nowMs */
    noteTimer(nowMs: number): void;
    /**
     * Sends what is due.
     * @param {number} nowMs
     * @param {(skipped: boolean) => import("./controls.js").Sample | null} step gives one tick's input
     */
    advance(nowMs: number, step: (skipped: boolean) => import("./controls.js").Sample | null): void;
    /** Acknowledges now, if no timer can be trusted to send the next input. @param {number} nowMs */
    acknowledgeIfThrottled(nowMs: number): void;
}
