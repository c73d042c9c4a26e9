/**
 * Checks a client's arguments, and fills in their defaults.
 * @param {string | URL | undefined} url
 * @param {import("../client.js").Options} options
 */
export declare function settingsFrom(url: string | URL | undefined, options: import("../client.js").Options): {
    silenceS: number;
    attemptS: number;
    backoffS: number;
    giveUpS: number;
    timeoutS: number;
    url: string;
    Socket: import("./link.js").SocketClass | {
        new (url: string | URL, protocols?: string | string[]): WebSocket;
        prototype: WebSocket;
        readonly CONNECTING: 0;
        readonly OPEN: 1;
        readonly CLOSING: 2;
        readonly CLOSED: 3;
    };
    token: string | (() => string | Promise<string>) | null;
};
/** What each hello says, apart from a token or a secret. @param {import("../client.js").Options} options */
export declare function helloKeysFrom(options: import("../client.js").Options): {
    name: string;
    world: string;
    predict: boolean;
};
/** Rejects with `Disconnected` if the user's function fails. @param {string | (() => unknown)} token */
export declare function fetchToken(token: string | (() => unknown)): Promise<string>;
/** A copy of a room's options. @type {(keyword: string, given: unknown) => object | undefined} */
export declare function checkedOptions(keyword: string, given: unknown): object | undefined;
/** @type {(what: string, given: object, names: string[]) => void} */
export declare function refuseUnknown(what: string, given: object, names: string[]): void;
/** The real time and timers. @returns {import("./connection.js").Clock} */
export declare function realClock(): import("./connection.js").Clock;
