import { Row, Rows } from "./entity.js";
export type Field = import("./field.js").Field;
export type Layout = import("./schema.js").Layout;
export type Reader = import("../wire/reader.js").Reader;
/** Applies the records of snapshots to rows. */
export declare class Replica {
    #private;
    /** @type {Layout[]} */
    layouts: Layout[];
    rows: Rows;
    /** @type {Map<string, Set<import("./entity.js").Entity>>} */
    byType: Map<string, Set<import("./entity.js").Entity>>;
    /** Counts the snapshots that were applied. */
    serial: number;
    /** What the latest snapshot did. Those that left are held until `forgetLeft`. @type {Row[]} */
    entered: Row[];
    /** @type {Row[]} */
    changed: Row[];
    /** @type {Row[]} */
    left: Row[];
    /** @param {Layout[]} layouts */
    start(layouts: Layout[]): void;
    /** Sets every entity aside, for a resync. */
    unbindAll(): void;
    /** Counts as gone the entities that were set aside and have not entered again. */
    prune(): void;
    forgetLeft(): void;
    /** @param {Reader} reader the records of one snapshot */
    apply(reader: Reader): void;
    /** @param {Reader} reader the exact values of one snapshot, whose records have been applied */
    applyExact(reader: Reader): void;
}
