/** The twin of gameplay/terrain/ground_kernels.py. Its arithmetic must stay the same, to the bit. */
export type Assets = Pick<import("../session/assets.js").Assets, "index" | "get">;
export type Manifest = {
    version: number;
    size_m: [number, number];
    sea_level_m: number;
    districts: string[];
    prop_kinds: string[];
    point_kinds: string[];
    places: Record<string, [number, number]>;
    /**
     * Hashes, row by row from y = 0.
     */
    tiles: string[];
    /**
     * A PNG for each tile, or none at all.
     */
    maps: string[];
    /**
     * A PNG of the whole land, or "".
     */
    overview: string;
};
/** The land, as far as it has been fetched. Where a tile is not ready, every layer reads 0. */
export declare class Ground {
    #private;
    /** @readonly */
    readonly manifest: Manifest;
    /** @readonly */
    readonly columns: number;
    /** @readonly */
    readonly rows: number;
    /**
     * The land of a client's game, or null if that has none.
     * @param {{assets: Assets}} client one that has joined
     */
    static open({ assets }: {
        assets: Assets;
    }): Promise<Ground | null>;
    /** Use `Ground.open`. @param {Manifest} manifest @param {Assets} assets */
    constructor(manifest: Manifest, assets: Assets);
    /** It rises whenever a tile comes or goes. */
    get changes(): number;
    /**
     * Fetches the tiles in a square round a point, nearest first. It resolves once each has come or
     * failed, and need not be awaited.
     * @param {number} x
     * @param {number} y
     */
    keep(x: number, y: number, radiusM?: number): Promise<void>;
    /** What stands on a tile, or null if it is not ready. @param {number} column @param {number} row */
    things(column: number, row: number): import("./tile.js").Things | null;
    /** @param {number} x @param {number} y */
    isReady(x: number, y: number): boolean;
    /** A layer's value. Heights are in metres. @param {string} layer @param {number} x @param {number} y */
    read(layer: string, x: number, y: number, level?: number): number;
    /** The height of the land, under any obstacle or water. @param {number} x @param {number} y */
    height(x: number, y: number): number;
    /**
     * The floor and the roof of the cave that z is in, or else of the open air, whose floor is the
     * top of any obstacle. The floor is above z if that is inside something solid.
     * @param {number} x
     * @param {number} y
     * @param {number} z
     * @returns {[floor: number, roof: number]}
     */
    span(x: number, y: number, z: number): [floor: number, roof: number];
    /** What lies under a point. @param {number} x @param {number} y @param {number} z */
    floor(x: number, y: number, z: number): number;
    /** Metres of water over the land, or 0. @param {number} x @param {number} y */
    waterDepth(x: number, y: number): number;
    /** The district's name. @param {number} x @param {number} y */
    district(x: number, y: number): string;
}
/**
 * The numbers of the tiles that a box touches, from its middle outwards.
 * @type {(ground: Ground, x: number, y: number, halfWidthM: number, halfHeightM: number) => number[]}
 */
export declare function tilesIn({ columns, rows }: Ground, x: number, y: number, halfWidthM: number, halfHeightM: number): number[];
