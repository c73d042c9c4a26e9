/** One tile and its bytes: the twin of gameplay/terrain/layers.py and tiles.py. */
export declare const TILE_M = 128;
export declare const CAVE_LEVELS = 2;
export type Samples = Uint8Array | Uint16Array | Int16Array;
export type Prop = {
    x: number;
    y: number;
    heading: number;
    kind: number;
};
export type Things = {
    props: Prop[];
    points: (Prop & {
        cluster: number;
    })[];
    lamps: {
        x: number;
        y: number;
        level: number;
    }[];
};
export type Tile = {
    layers: Record<string, Samples>;
    things: Things;
};
/** @typedef {Uint8Array | Uint16Array | Int16Array} Samples */
/** @typedef {{x: number, y: number, heading: number, kind: number}} Prop */
/**
 * @typedef {object} Things A kind is an index into the manifest's list.
 * @property {Prop[]} props
 * @property {(Prop & {cluster: number})[]} points
 * @property {{x: number, y: number, level: number}[]} lamps
 */
/** @typedef {{layers: Record<string, Samples>, things: Things}} Tile */
/** @param {Uint8ArrayConstructor | Uint16ArrayConstructor | Int16ArrayConstructor} Type @param {number} stepM */
declare function layer(Type: Uint8ArrayConstructor | Uint16ArrayConstructor | Int16ArrayConstructor, stepM: number, unit?: number, levels?: number, side?: number): {
    Type: Int16ArrayConstructor | Uint16ArrayConstructor | Uint8ArrayConstructor;
    stepM: number;
    unit: number;
    levels: number;
    side: number;
};
/** @type {Record<string, ReturnType<typeof layer>>} */
export declare const LAYERS: Record<string, ReturnType<typeof layer>>;
/** @param {Uint8Array<ArrayBuffer>} blob @returns {Promise<Tile>} */
export declare function decodeTile(blob: Uint8Array<ArrayBuffer>): Promise<Tile>;
export {};
