/** Asking the admin port. The token goes in a header, and is kept only in this page's memory. */

/**
 * @typedef {object} SessionFacts
 * @property {number} id
 * @property {string} name
 * @property {boolean} suspended
 * @property {boolean} is_spectator
 * @property {number | null} round_trip_ms
 * @property {number} backlog_bytes
 * @property {number} bytes_per_s
 * @property {number} in_scope
 * @property {number} holds
 * @property {[number, number] | null} viewpoint
 * @property {number} view_m
 * @property {{device: string, frame_ms: number | null, errors: number, error: string | null} | null} client
 */

/**
 * @typedef {object} Overview
 * @property {string} game
 * @property {[number, number]} size_m
 * @property {number} budget_ms
 * @property {{name: string, stage: string, is_asleep: boolean, tick: number, entities: number}} world
 * @property {{name: string, count: number, color: string | null}[]} types
 * @property {{type: string, id: number}[]} unplaced
 * @property {number} lent
 * @property {number} foreign
 * @property {import("./shards.js").Cluster | null} cluster
 * @property {number} sessions_found
 * @property {SessionFacts[]} sessions
 * @property {SessionFacts | null} chosen
 * @property {number[]} ticks_ms
 * @property {{phase: string, name: string, ms: number}[]} parts
 * @property {number} bytes_per_s
 * @property {number} sampled_share
 * @property {{type: string, node: string, bytes_per_s: number}[]} traffic
 */

const PATIENCE_MS = 15_000;

export class Refused extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export class Api {
  token = "";

  /** @param {string} path @param {Record<string, string | number | null>} query */
  get(path, query) {
    const given = Object.entries(query).filter(([, value]) => value !== null);
    return this.#ask(`${path}?${new URLSearchParams(given.map(([key, v]) => [key, `${v}`]))}`);
  }

  /** @param {string} path @param {object} body */
  post(path, body) {
    return this.#ask(path, { method: "POST", body: JSON.stringify(body) });
  }

  /** @param {string} url @param {RequestInit} [options] */
  async #ask(url, options) {
    if (!/^[!-~]+$/.test(this.token)) throw new Refused("no header can hold this token", 401);
    const headers = { Authorization: `Bearer ${this.token}` };
    const response = await fetch(url, {
      ...options,
      headers,
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (!response.ok) throw new Refused((await response.json()).error, response.status);
    return response;
  }
}
