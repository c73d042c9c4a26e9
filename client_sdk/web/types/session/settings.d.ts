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
};
/** The real time and timers. @returns {import("./connection.js").Clock} */
export declare function realClock(): import("./connection.js").Clock;
