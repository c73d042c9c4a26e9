/** The blobs that the game offers, fetched over HTTP. A browser keeps each for good. */
export declare class Assets {
    #private;
    /** @param {string | URL} socketUrl @param {() => Record<string, string>} indexes */
    constructor(socketUrl: string | URL, indexes: () => Record<string, string>);
    /** The hash of an offer's index, or null if there is no such offer. @param {string} offer */
    index(offer: string): string | null;
    /**
     * An asset, checked against its hash wherever there is `crypto.subtle`. A few are fetched at a
     * time, in order of asking.
     * @param {string} hash
     * @returns {Promise<Uint8Array<ArrayBuffer>>}
     */
    get(hash: string): Promise<Uint8Array<ArrayBuffer>>;
}
