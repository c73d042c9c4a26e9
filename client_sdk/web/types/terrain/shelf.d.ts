/**
 * Things that take time to load, by number. Past a cap, the least recently wanted goes.
 * @template T
 */
export declare class Shelf<T> {
    #private;
    /** It rises whenever one comes or goes. */
    changes: number;
    /** @param {{most: number, load: (n: number) => Promise<T>, name: (n: number) => string}} parts */
    constructor(parts: {
        most: number;
        load: (n: number) => Promise<T>;
        name: (n: number) => string;
    });
    /** @param {number} number */
    get(number: number): T | undefined;
    /**
     * Start on the first few that are missing, so that no queue outlives the wish for it.
     * @param {number[]} numbers
     * @returns {Promise<void> | null} the next load to end, or null if none is missing
     */
    want(numbers: number[]): Promise<void> | null;
}
