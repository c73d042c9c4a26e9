export type Waiting = {
    bytes: Uint8Array;
    resolve: (value: any) => void;
    reject: (error: Error) => void;
};
/** Commands from the call to the answer, over any number of links. */
export declare class Commands {
    #private;
    /** @type {(name: string, fields: Record<string, unknown>) => Promise<any>} */
    add(name: string, fields: Record<string, unknown>): Promise<any>;
    get areWaiting(): boolean;
    /** @param {number} received the number of the last command that the session has */
    resendAfter(received: number): void;
    /** @type {(nowMs: number, send: (bytes: Uint8Array) => void) => void} */
    flush(nowMs: number, send: (bytes: Uint8Array) => void): void;
    /** Settles a command, if it waits. @param {any[]} item `reply` or `error` mail */
    answer([kind, number, value, message]: any[]): void;
    /** The session is over. @param {Error} error */
    abandon(error: Error): void;
}
