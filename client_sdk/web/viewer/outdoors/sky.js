/** The sky kit's calendar, made smooth between its readings. */

import { hasType } from "./loading.js";

const EASE_MS = 700;
const MOST_AHEAD_S = 1.5;
const CLEAR_NOON = { intensity: 1, sun: 1, cloud: 0, rain: 0, snow: 0, fog: 0, wind_m_s: 0 };

export class Sky {
  air = { ...CLEAR_NOON };
  /** How far the wind has carried the air. */
  driftM = 0;
  timeS = 0;
  #reading = { timeS: NaN, atMs: 0 };
  #atMs = -Infinity;
  #client;

  /** @param {import("../../index.js").Client} client */
  constructor(client) {
    this.#client = client;
  }

  get calendar() {
    const client = this.#client;
    return (hasType(client, "Calendar", "air") && client.world.all("Calendar")[0]) || null;
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    const { calendar, air } = this;
    if (!calendar) return void Object.assign(air, CLEAR_NOON);
    const passedMs = Math.max(nowMs - this.#atMs, 0);
    const share = 1 - Math.exp(-passedMs / EASE_MS);
    this.#atMs = nowMs;
    for (const name of /** @type {(keyof typeof air)[]} */ (Object.keys(air)))
      air[name] += (calendar.air[name] - air[name]) * share;
    this.driftM += (air.wind_m_s * Math.min(passedMs, 1000)) / 1000;
    const { time_s: timeS, speed } = calendar.clock;
    if (timeS !== this.#reading.timeS) this.#reading = { timeS, atMs: nowMs };
    this.timeS = timeS + Math.min((nowMs - this.#reading.atMs) / 1000, MOST_AHEAD_S) * speed;
  }
}
