import { Container } from "./container.js";
export type Field = import("./field.js").Field;
export type Layout = import("./schema.js").Layout;
export type Entity = {
    readonly id: number;
    readonly typeName: string;
    readonly alive: boolean;
    readonly controllerId: number | null;
    readonly authorityId: number | null;
    readonly epoch: number;
    readonly [node: string]: any;
};
/** @type {(entity: unknown) => Row | undefined} */
export declare const rowOf: (entity: unknown) => Row | undefined;
/** The rows in scope, by id. @extends {Map<number, Row>} */
export declare class Rows extends Map<number, Row> {
    /** Rises whenever one comes or goes. */
    version: number;
    /** @type {(id: number) => Entity | null} */
    entityOf: (id: number) => Entity | null;
}
/** What the server has sent of one entity, and the plain objects that show it. */
export declare class Row {
    #private;
    id: number;
    layout: import("./schema.js").Layout;
    rows: Rows;
    /** By field's index: its steps, or the id of a ref. */
    steps: number[];
    /** By field's index: text and data as they were sent. @type {Uint8Array[]} */
    packed: Uint8Array[];
    /** By field's index: the values of `packed`. @type {unknown[]} */
    unpacked: unknown[];
    /** By field's index: containers that are not at their default. @type {(import("./container.js").Contents | null)[]} */
    contents: (import("./container.js").Contents | null)[];
    /** What containers last read as. @type {{contents: unknown, version: number, items: unknown}[]} */
    read: {
        contents: unknown;
        version: number;
        items: unknown;
    }[];
    /** Unrounded values, if this client predicts it. @type {Map<Field, unknown> | null} */
    exact: Map<Field, unknown> | null;
    /** How many handles stand for it. */
    bindings: number;
    /** Whether `enter` listeners have heard of it, and `leave` listeners have not. */
    isAnnounced: boolean;
    /** The serial of the latest snapshot that changed it, and the same for each node. */
    changedAt: number;
    nodeChangedAt: number[];
    /** @type {import("../drawing/track.js").Track | null} */
    track: import("../drawing/track.js").Track | null;
    /** @type {import("../drawing/eased_pose.js").EasedPose | null} */
    eased: import("../drawing/eased_pose.js").EasedPose | null;
    /** Whether a step has moved it. Until then, whatever moves it is on the server. */
    isSteered: boolean;
    /** @type {any} */
    entity: any;
    /** @type {Record<string, any>[]} */
    nodes: Record<string, any>[];
    /**
     * @param {number} id
     * @param {Layout} layout
     * @param {Rows} rows where its refs are looked up
     */
    constructor(id: number, layout: Layout, rows: Rows);
    /** A field's value on the server, as exactly as it is known. @type {(field: Field) => any} */
    value(field: import("./field.js").Field): any;
    /** A container as users read it: the same object until it changes. @param {Container} field */
    items(field: Container): unknown;
    /** @param {Field} field */
    show(field: Field): void;
    showAll(): void;
    /** Whether this client is shown a node. @param {number} bit */
    has(bit: number): boolean;
    /** Shows who has which role, and the nodes that are therefore present. */
    showRoles(): void;
    /**
     * Puts every field at its default.
     * @returns {(field: Field) => boolean} whether a field now differs from what it was before
     */
    reset(): (field: Field) => boolean;
}
