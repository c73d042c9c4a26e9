import { Malformed } from "../errors.js";

const HASH = /^[0-9a-f]{32}$/;
const MOST_AT_ONCE = 4;
const MOST_TRIES = 60;
const RETRY_MS = 1000;

/** The blobs that the game offers, fetched over HTTP. A browser keeps each for good. */
export class Assets {
  #base;
  #indexes;
  #running = 0;
  /** @type {(() => void)[]} */
  #waiting = [];

  /** @param {string | URL} socketUrl @param {() => Record<string, string>} indexes */
  constructor(socketUrl, indexes) {
    this.#base = new URL("/overworld/assets/", String(socketUrl).replace(/^ws/, "http"));
    this.#indexes = indexes;
  }

  /** The hash of an offer's index, or null if there is no such offer. @param {string} offer */
  index(offer) {
    const indexes = this.#indexes();
    return Object.hasOwn(indexes, offer) ? indexes[offer] : null;
  }

  /**
   * An asset, checked against its hash wherever there is `crypto.subtle`. A few are fetched at a
   * time, in order of asking.
   * @param {string} hash
   * @returns {Promise<Uint8Array<ArrayBuffer>>}
   */
  async get(hash) {
    if (!HASH.test(hash)) throw new RangeError(`${hash} is not an asset's hash.`);
    if (this.#running < MOST_AT_ONCE) this.#running++;
    else await new Promise((resolve) => this.#waiting.push(() => resolve(null)));
    try {
      // A second try goes past the caches, which would keep a spoiled copy for a year.
      for (const cache of /** @type {const} */ (["default", "reload"])) {
        const bytes = await this.#fetch(hash, cache);
        if (await matches(bytes, hash)) return bytes;
      }
      throw new Malformed(`the asset ${hash} does not match its hash`);
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }

  /** @param {string} hash @param {RequestCache} cache */
  async #fetch(hash, cache) {
    for (let tries = 1; ; tries++) {
      const answer = await fetch(new URL(hash, this.#base), { cache });
      const bytes = new Uint8Array(await answer.arrayBuffer());
      if (answer.ok) return bytes;
      if (![429, 503].includes(answer.status) || tries === MOST_TRIES)
        throw new Error(`The server answered HTTP ${answer.status} for the asset ${hash}.`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** A page on plain HTTP, other than localhost, has no digests. @type {(bytes: Uint8Array<ArrayBuffer>, hash: string) => Promise<boolean>} */
async function matches(bytes, hash) {
  const digest = await globalThis.crypto?.subtle?.digest("SHA-256", bytes);
  if (!digest) return true;
  return new Uint8Array(digest, 0, 16).every(
    (byte, n) => byte === parseInt(hash.slice(2 * n, 2 * n + 2), 16),
  );
}
