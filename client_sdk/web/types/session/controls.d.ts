export type Sample = {
    steps: number[];
    viewTick: number | null;
};
/** The latched input, and the presses that wait for a tick. */
export declare class Controls {
    #private;
    /** Takes a new schema, and keeps what it can of the input. @param {import("../mirror/schema.js").StructSchema} schema */
    start(schema: import("../mirror/schema.js").StructSchema): void;
    /** @type {(values: Record<string, unknown>, viewTick: number | null) => void} */
    set(values: Record<string, unknown>, viewTick: number | null): void;
    endFrame(): void;
    forgetTaps(): void;
    /** Whether the next input would differ from one that was sent. @param {number[]} steps */
    differsFrom(steps: number[]): boolean;
    /** The input for one tick. @type {(viewTick: number | null) => Sample} */
    take(viewTick: number | null): Sample;
    /** An input as the server reads it. @type {(steps: number[]) => Record<string, any>} */
    values(steps: number[]): Record<string, any>;
}
