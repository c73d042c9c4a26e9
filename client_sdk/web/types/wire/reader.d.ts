/** Reads numbers from a message, and never past its end. */
export declare class Reader {
    bytes: Uint8Array<ArrayBufferLike>;
    view: DataView<ArrayBufferLike>;
    at: number;
    /** @param {Uint8Array} bytes */
    constructor(bytes: Uint8Array);
    get left(): number;
    /** Moves past `size` bytes, and gives the offset of the first. @param {number} size */
    skip(size: number): number;
    /** @param {number} size */
    take(size: number): Uint8Array<ArrayBufferLike>;
    u8(): number;
    u16(): number;
    u32(): number;
    f64(): number;
    varint(): number;
    signed(): number;
}
