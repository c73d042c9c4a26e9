import { Disconnected } from "../errors.js";
export type Status = import("./callbacks.js").Status;
export type Reconnect = {
    /**
     * the time with nothing from the server after which the link is lost
     */
    silenceS: number;
    /**
     * the time that one attempt has, from dialling to the welcome
     */
    attemptS: number;
    /**
     * the most that it waits before an attempt
     */
    backoffS: number;
    /**
     * when to stop trying, if sooner than the server does; with 0 it never tries
     */
    giveUpS: number;
};
export type Clock = {
    /**
     * in milliseconds
     */
    now: () => number;
    /**
     * replaces the last alarm; Infinity sets none
     */
    alarm: (atMs: number, wake: () => void) => void;
};
/** Keeps a core linked to its server: dials, notices a lost link, resumes, and gives up. */
export declare class Connection {
    #private;
    /** @type {Status} */
    status: Status;
    /** @type {Disconnected | null} */
    ending: Disconnected | null;
    addedLatencyMs: number;
    decodeMs: number;
    /**
     * @param {import("./core.js").Core} core
     * @param {Clock} clock
     * @param {ReturnType<typeof import("./settings.js").settingsFrom>} settings
     */
    constructor(core: import("./core.js").Core, clock: Clock, settings: ReturnType<typeof import("./settings.js").settingsFrom>);
    /** Ends the session. @type {(code: number, reason: string, sentCode?: number) => void} */
    end(code: number, reason: string, sentCode?: number | undefined): void;
    /** Gives the link up as lost, so that the server keeps the session. @param {string} reason */
    drop(reason: string): void;
    /** Wakes sooner, if an input has come due. */
    stir(): void;
}
