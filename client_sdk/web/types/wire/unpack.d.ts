/**
 * Decodes one msgpack value. A map is an object if all its keys are text, and otherwise a `Map`.
 * A whole number that is not a safe integer is a `bigint`.
 * @param {Uint8Array} bytes
 * @returns {any}
 */
export declare function unpack(bytes: Uint8Array): any;
