/** The session has ended, or could not begin. */
export declare class Disconnected extends Error {
    code: number;
    reason: string;
    /**
     * @param {number} code the close code
     * @param {string} reason a sentence for people
     */
    constructor(code: number, reason: string);
}
/** A command was refused. */
export declare class CommandError extends Error {
    code: string;
    /**
     * @param {string} code `unknown`, `invalid`, `busy`, `failed`, `moved`, `spectator`, or one that the game chose
     * @param {string} message
     */
    constructor(code: string, message: string);
}
/** The server's bytes break the protocol. It is caught in one place, and ends the session. */
export declare class Malformed extends Error {
    name: string;
}
