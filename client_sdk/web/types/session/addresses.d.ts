/** Where to dial: the address that was given or, in a cluster, those that its shards name. */
export declare class Addresses {
    #private;
    current: string;
    /** How many shards in a row have sent this client on. */
    redirects: number;
    /** @param {string} url */
    constructor(url: string);
    /** Notes a route's fallbacks, and gives where it leads. @param {{to?: unknown, fallbacks?: unknown}} route */
    read({ to, fallbacks }: {
        to?: unknown;
        fallbacks?: unknown;
    }): string | null;
    /** Whether to follow one more. @param {string} url */
    redirect(url: string): boolean;
    /** Any shard sends a client to the right one, and its own may be dead. */
    noteLoss(): void;
    /** Goes on to the next, for another attempt. */
    turn(): void;
}
