/**
 * Gives an object a property of its own. Assignment would take `__proto__` for the prototype.
 * @param {object} object
 * @param {string} key
 * @param {unknown} value
 */
export declare function define(object: object, key: string, value: unknown): void;
/**
 * Decodes one msgpack value. A map is an object if all its keys are text, and otherwise a `Map`.
 * A whole number that is not a safe integer is a `bigint`.
 * @param {Uint8Array} bytes
 * @returns {any}
 */
export declare function unpack(bytes: Uint8Array): any;
