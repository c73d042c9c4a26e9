export type SocketClass = new (url: string) => {
    binaryType: string;
    readyState: number;
    send(data: any): void;
    close(code?: number, reason?: string): void;
    addEventListener(type: any, listener: (event: any) => void): void;
};
export type LinkOwner = {
    now: () => number;
    addedLatencyMs: () => number;
    opened: () => void;
    received: (data: unknown) => void;
    closed: (code: number, reason: string) => void;
    /**
     * `dueAtMs` has changed
     */
    reschedule: () => void;
};
export type Lane = {
    dueAtMs: number;
    act: () => void;
}[];
/** One WebSocket, with any added latency. Once it is closed, its owner hears no more of it. */
export declare class Link {
    #private;
    /**
     * @param {string} url
     * @param {SocketClass} Socket
     * @param {LinkOwner} owner
     */
    constructor(url: string, Socket: SocketClass, owner: LinkOwner);
    get dueAtMs(): number;
    /** @param {Uint8Array} bytes */
    send(bytes: Uint8Array): void;
    /** Lets through what has waited long enough. */
    release(): void;
    /** @param {number} code */
    close(code: number): void;
}
