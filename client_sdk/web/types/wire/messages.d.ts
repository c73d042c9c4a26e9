export declare const Kind: {
    HELLO: number;
    INPUT: number;
    COMMAND: number;
    PING: number;
    MOVED: number;
    LIST: number;
    REPORT: number;
    WELCOME: number;
    SNAPSHOT: number;
    PONG: number;
    AUDIT: number;
    ROOMS: number;
    ROUTE: number;
};
export declare const Flag: {
    RESET: number;
    SYNCED: number;
    HAS_MAIL: number;
    HAS_EXACT: number;
    HELD_BACK: number;
    AHEAD: number;
    ASLEEP: number;
};
export declare const Close: {
    NORMAL: number;
    GOING_AWAY: number;
    LINK_LOST: number;
    RESTARTING: number;
    BAD_MESSAGE: number;
    HANDSHAKE_TIMEOUT: number;
    SILENT: number;
    REPLACED: number;
    NOT_AUTHENTICATED: number;
};
/** @param {object} keys */
export declare const hello: (keys: object) => Uint8Array<ArrayBuffer>;
/** @param {object} keys */
export declare const list: (keys: object) => Uint8Array<ArrayBuffer>;
/** @param {Record<string, unknown>} keys */
export declare const report: (keys: Record<string, unknown>) => Uint8Array<ArrayBuffer>;
export declare const moved: () => Uint8Array<ArrayBuffer>;
/** @param {number} snapshot */
export declare const acknowledgement: (snapshot: number) => Uint8Array<ArrayBuffer>;
/** @type {(number: number, name: string, fields: object) => Uint8Array} */
export declare const command: (number: number, name: string, fields: object) => Uint8Array;
/** @type {(snapshot: number, number: number, steps: number[], viewTick: number | null) => Uint8Array} */
export declare function input(snapshot: number, number: number, steps: number[], viewTick: number | null): Uint8Array<ArrayBufferLike>;
/** @param {number} clock */
export declare function ping(clock: number): Uint8Array<ArrayBuffer>;
