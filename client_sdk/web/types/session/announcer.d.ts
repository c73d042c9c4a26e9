/** Tells the user's callbacks what has happened to the mirror. */
export declare class Announcer {
    #private;
    /**
     * @param {import("../mirror/replica.js").Replica} replica
     * @param {import("./callbacks.js").Callbacks} callbacks
     */
    constructor(replica: import("../mirror/replica.js").Replica, callbacks: import("./callbacks.js").Callbacks);
    /** Subscribes, and tells the listener of what is there already. @type {(kind: string, name: string | null, listener: Function) => () => void} */
    subscribe(kind: string, name: string | null, listener: Function): () => void;
    /** The entities that the latest snapshot brought or changed. */
    arrivals(): void;
    items(): void;
    departures(): void;
}
