import { Malformed } from "../errors.js";

const MOST_REDIRECTS = 8;

/** Where to dial: the address that was given or, in a cluster, those that its shards name. */
export class Addresses {
  /** How many shards in a row have sent this client on. */
  redirects = 0;
  /** @type {string[]} */
  #fallbacks = [];
  /** @type {string[]} */
  #toTry = [];
  #first;

  /** @param {string} url */
  constructor(url) {
    this.current = this.#first = url;
  }

  /** Notes a route's fallbacks, and gives where it leads. @param {{to?: unknown, fallbacks?: unknown}} route */
  read({ to, fallbacks = [] }) {
    if (!Array.isArray(fallbacks)) throw new Malformed("its fallbacks are not a list");
    this.#fallbacks = fallbacks.map((url) => this.#checked(url));
    return to === undefined || to === null ? null : this.#checked(to);
  }

  /** Whether to follow one more. @param {string} url */
  redirect(url) {
    this.current = url;
    return ++this.redirects <= MOST_REDIRECTS;
  }

  /** Any shard sends a client to the right one, and its own may be dead. */
  noteLoss() {
    this.#toTry = [...new Set([...this.#fallbacks, this.current, this.#first])];
  }

  /** Goes on to the next, for another attempt. */
  turn() {
    this.current = this.#toTry.shift() ?? this.current;
    this.#toTry.push(this.current);
    this.redirects = 0;
  }

  /** A session's secret must not go from an encrypted link to a plain one. @param {unknown} url */
  #checked(url) {
    const scheme = this.current.startsWith("wss:") ? /^wss:\/\/[^\s#]+$/ : /^wss?:\/\/[^\s#]+$/;
    if (typeof url === "string" && scheme.test(url)) return url;
    throw new Malformed("it named an address that is malformed, or that is not wss://");
  }
}
