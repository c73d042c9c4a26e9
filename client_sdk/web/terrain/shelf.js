const RETRY_MS = 10_000;
const MOST_LOADING = 4;

/**
 * Things that take time to load, by number. Past a cap, the least recently wanted goes.
 * @template T
 */
export class Shelf {
  /** It rises whenever one comes or goes. */
  changes = 0;
  /** In order of being wanted. @type {Map<number, T>} */
  #ready = new Map();
  /** @type {Map<number, Promise<void>>} */
  #loading = new Map();
  /** @type {Map<number, number>} */
  #failedAtMs = new Map();
  #parts;

  /** @param {{most: number, load: (n: number) => Promise<T>, name: (n: number) => string}} parts */
  constructor(parts) {
    this.#parts = parts;
  }

  /** @param {number} number */
  get(number) {
    return this.#ready.get(number);
  }

  /**
   * Start on the first few that are missing, so that no queue outlives the wish for it.
   * @param {number[]} numbers
   * @returns {Promise<void> | null} the next load to end, or null if none is missing
   */
  want(numbers) {
    let isMissing = false;
    for (const number of numbers.slice(0, this.#parts.most)) {
      const item = this.#ready.get(number);
      if (item !== undefined) {
        this.#ready.delete(number);
        this.#ready.set(number, item);
      } else if (!(performance.now() - (this.#failedAtMs.get(number) ?? -Infinity) < RETRY_MS)) {
        isMissing = true;
        if (this.#loading.size < MOST_LOADING && !this.#loading.has(number))
          this.#loading.set(number, this.#load(number));
      }
    }
    return isMissing ? Promise.race(this.#loading.values()) : null;
  }

  /** @param {number} number */
  async #load(number) {
    try {
      this.#ready.set(number, await this.#parts.load(number));
      for (const oldest of this.#ready.keys()) {
        if (this.#ready.size <= this.#parts.most) break;
        this.#ready.delete(oldest);
      }
      this.changes++;
    } catch (error) {
      if (!this.#failedAtMs.has(number))
        console.warn(`Overworld: going on without ${this.#parts.name(number)}.`, String(error));
      this.#failedAtMs.set(number, performance.now());
    }
    this.#loading.delete(number);
  }
}
