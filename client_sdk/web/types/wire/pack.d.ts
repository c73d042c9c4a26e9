/**
 * Encodes a value as msgpack, with every number and length in its shortest form.
 * @param {unknown} value
 * @param {number[]} [out] bytes to put before it
 * @throws {TypeError} for what msgpack cannot hold
 */
export declare function pack(value: unknown, out?: number[]): Uint8Array<ArrayBuffer>;
/**
 * Whether it is an object as `{}` makes them.
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export declare function isPlain(value: unknown): value is Record<string, any>;
