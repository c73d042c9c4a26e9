/** @typedef {{resolve: () => void, reject: (error: Error) => void}} Waiting */
export type Waiting = {
    resolve: () => void;
    reject: (error: Error) => void;
};
/** Calls of `client.act`, from the call to the snapshot that shows their step. */
export declare class Acts {
    #private;
    get hasUnsent(): boolean;
    /** @returns {Promise<void>} */
    add(): Promise<void>;
    noteSent(): void;
    noteApplied(): void;
    /** A new link or world has none of the inputs that were on their way. */
    sendAgain(): void;
    /** @param {Error} error */
    abandon(error: Error): void;
}
