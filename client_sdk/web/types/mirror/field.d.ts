export type FieldSchema = {
    name: string;
    kind: "int" | "bool" | "enum" | "float" | "angle" | "ref" | "text" | "data" | "list" | "map";
    default: any;
    low?: number;
    high?: number;
    step?: number;
    bits?: number;
    choices?: string[];
    max_chars?: number;
    max_bytes?: number;
    max_items?: number;
    item?: {
        name: string | null;
        fields: FieldSchema[];
    };
    key?: FieldSchema;
};
/** One field of the schema: how its values turn into steps and back. */
export declare class Field {
    schema: FieldSchema;
    index: number;
    nodeBit: number;
    name: string;
    kind: "angle" | "bool" | "data" | "enum" | "float" | "int" | "list" | "map" | "ref" | "text";
    isStepped: boolean;
    isPacked: boolean;
    isComputed: boolean;
    low: number;
    high: number;
    choices: string[];
    stepsPerTurn: number;
    scale: number;
    defaultSteps: number;
    defaultValue: any;
    /**
     * @param {FieldSchema} schema
     * @param {number} index its place among all the fields of its type
     * @param {number} nodeBit
     */
    constructor(schema: FieldSchema, index: number, nodeBit: number);
    /** @param {any} value */
    toSteps(value: any): number;
    /** @type {(steps: number) => any} */
    toValue(steps: number): any;
    /** Why a stepped field cannot hold this value even when clamped, or null. @param {unknown} value */
    objection(value: unknown): string | null;
    /** The nearest value that a stepped field can hold, unrounded. @type {(value: any) => any} */
    clamp(value: any): any;
    /** The value of a `text` or `data` field. @param {Uint8Array} bytes */
    unpack(bytes: Uint8Array): any;
}
