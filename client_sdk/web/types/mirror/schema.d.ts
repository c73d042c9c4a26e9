import { Field } from "./field.js";
export type FieldSchema = import("./field.js").FieldSchema;
export type StructSchema = {
    name: string;
    fields: FieldSchema[];
};
export type NodeSchema = {
    path: string;
    audience: "everyone" | "controller" | "shown" | "next_authority" | "server";
    rate_hz: number | null;
    fields: FieldSchema[];
    traits?: {
        kind: string;
        channels: string[];
    };
};
export type TypeSchema = {
    name: string;
    placed: boolean;
    teleport_m_s?: number;
    nodes: NodeSchema[];
};
export type Schema = {
    size_m: [number, number];
    tick_hz: number;
    types: TypeSchema[];
    events: StructSchema[];
    commands: StructSchema[];
    input: StructSchema & {
        movement: [string, string] | null;
    };
    tasks?: (StructSchema & {
        priority: number;
        channel: string;
    })[];
};
/**
 * The property for a name of the game's: underscores are added while it is one of the client's own.
 * @param {string} name
 * @param {string[]} reserved
 * @param {string[]} siblings
 */
export declare function propertyFor(name: string, reserved: string[], siblings: string[]): string;
export declare class NodeLayout {
    schema: NodeSchema;
    bit: number;
    path: string;
    parentBit: number;
    property: string;
    fields: Field[];
    computed: Field[];
    /** What a new node is copied from. With no prototype, `__proto__` is a name like any other. */
    defaults: any;
    /**
     * @param {NodeSchema[]} nodes all the nodes of its type
     * @param {number} bit
     * @param {number} firstIndex
     */
    constructor(nodes: NodeSchema[], bit: number, firstIndex: number);
}
/** An entity type, worked out for decoding. */
export declare class Layout {
    #private;
    name: string;
    /** @type {NodeLayout[]} */
    nodes: NodeLayout[];
    /** @type {Field[]} */
    fields: Field[];
    /** @type {Record<string, null>} */
    absentRoots: Record<string, null>;
    defaultSteps: number[];
    roles: Field[];
    /** The fields x, y, z and heading, if it is placed. */
    pose: Field[] | null;
    periodTicks: number;
    teleportMPerTick: number;
    /**
     * @param {TypeSchema} schema
     * @param {number} tickHz
     */
    constructor(schema: TypeSchema, tickHz: number);
}
