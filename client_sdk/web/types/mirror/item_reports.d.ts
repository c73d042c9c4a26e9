export type Row = import("./entity.js").Row;
export type ItemChange = {
    /**
     * null for the world's state
     */
    entity: import("./entity.js").Entity | null;
    /**
     * the field, as in `hand.cards`
     */
    path: string;
    kind: "add" | "change" | "remove";
    /**
     * a map's key, or a position in a list after the earlier reports
     */
    key: any;
    /**
     * null for a removal
     */
    item: any;
    /**
     * null for an addition
     */
    old: any;
};
export type Report = {
    change: ItemChange;
    names: (string | null)[];
};
export type Entry = {
    key: any;
    item: any;
    print: string;
};
export type Edit = [key: any, went: Entry | undefined, came: Entry | undefined];
export type Told = {
    contents: unknown;
    entries: Entry[];
};
export declare class ItemReports {
    #private;
    /** @param {import("./replica.js").Replica} replica */
    constructor(replica: import("./replica.js").Replica);
    /** What has changed since the last call. Entities that are leaving count as gone. @returns {Report[]} */
    news(): Report[];
    /** The additions that lead to where the news has got to. */
    soFar(): Report[];
}
