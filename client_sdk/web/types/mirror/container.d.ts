import { Field } from "./field.js";
export type Contents = any[][];
/** A list's items, or a map's `[key, item]` pairs in order of key, as they were sent. @typedef {any[][]} Contents */
/** A `list` or `map` field: how edits change its contents, and how those read. */
export declare class Container extends Field {
    #private;
    maxItems: number;
    isBare: boolean;
    cells: Field[];
    hasRefs: boolean;
    key: Field | null;
    defaultContents: Contents;
    /**
     * @param {import("./field.js").FieldSchema} schema
     * @param {number} index
     * @param {number} nodeBit
     */
    constructor(schema: import("./field.js").FieldSchema, index: number, nodeBit: number);
    /** @type {(contents: Contents, edits: unknown) => Contents} */
    edited(contents: Contents, edits: unknown): Contents;
    /**
     * What a user reads: an array, or a `Map`.
     * @param {Contents} contents
     * @param {(id: number) => unknown} entityOf
     */
    read(contents: Contents, entityOf: (id: number) => unknown): Map<unknown, unknown> | readonly unknown[];
}
