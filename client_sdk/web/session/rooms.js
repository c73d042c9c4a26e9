import { Disconnected, Malformed } from "../errors.js";
import { Close, Kind, list } from "../wire/messages.js";
import { unpack } from "../wire/unpack.js";
import { Link } from "./link.js";
import { checkedOptions, fetchToken, refuseUnknown, settingsFrom } from "./settings.js";

/** @typedef {Record<string, number | boolean | string>} RoomOptions */
/**
 * A room, as the server last described it.
 * @typedef {Readonly<{
 *   name: string,
 *   code: string,
 *   label: string,
 *   options: Readonly<RoomOptions>,
 *   players: number,
 *   seats: number | null,
 *   spectators: number,
 *   locked: boolean,
 *   listed: boolean,
 * }>} RoomInfo
 */
/**
 * @typedef {object} ListOptions
 * @property {RoomOptions} [where] list only the rooms that have these options
 * @property {import("../client.js").Options["token"]} [token] for a server that asks for one
 * @property {number} [timeoutS] how long the whole list may take
 * @property {import("./link.js").SocketClass} [WebSocket] in place of the global one
 */
/**
 * A server's rooms, and its rules for them, with the keys of the wire protocol.
 * @typedef {object} Listing
 * @property {RoomInfo[]} rooms
 * @property {number | null} next
 * @property {string} game
 * @property {import("../mirror/schema.js").StructSchema} options
 * @property {boolean} clients_create
 * @property {number} spectators
 */

/**
 * A server's listed rooms, the oldest first.
 * @param {string | URL} [url] by default, the server that this page came from
 * @param {ListOptions} [options]
 * @returns {Promise<RoomInfo[]>} rejects with `Disconnected`
 */
export async function listRooms(url, options) {
  return (await listing(url, options)).rooms;
}

/**
 * @param {string | URL} [url]
 * @param {ListOptions} [options]
 * @param {number} [mostPages]
 * @returns {Promise<Listing>}
 */
export async function listing(url, options = {}, mostPages = Infinity) {
  refuseUnknown("option", options, ["where", "token", "timeoutS", "WebSocket"]);
  const { where, ...rest } = options;
  const settings = settingsFrom(url, rest);
  const token = settings.token && (await fetchToken(settings.token));
  const untilMs = performance.now() + settings.timeoutS * 1000;
  const keys = {
    where: checkedOptions("where", where) ?? null,
    after: 0,
    ...(token ? { token } : {}),
  };
  const whole = await page(settings, keys, untilMs);
  while (whole.next !== null && --mostPages > 0) {
    const { rooms, next } = await page(settings, { ...keys, after: whole.next }, untilMs);
    whole.rooms.push(...rooms);
    whole.next = next;
  }
  return whole;
}

/** @param {any} description @returns {RoomInfo} */
export function roomInfo(description) {
  if (typeof description?.code !== "string") throw new Malformed("a room has no code");
  return Object.freeze({ ...description, options: Object.freeze(description.options) });
}

/** @type {(settings: ReturnType<typeof settingsFrom>, keys: object, untilMs: number) => Promise<Listing>} */
function page({ url, Socket, timeoutS }, keys, untilMs) {
  const request = list(keys);
  return new Promise((resolve, reject) => {
    /** @type {(code: number, reason: string) => void} */
    const end = (code, reason) => {
      clearTimeout(timer);
      link.close(Close.NORMAL);
      reject(new Disconnected(code, reason));
    };
    const link = new Link(url, Socket, {
      now: () => performance.now(),
      addedLatencyMs: () => 0,
      reschedule() {},
      opened: () => link.send(request),
      closed: (code, reason) =>
        end(code, code === Close.LINK_LOST ? `Cannot reach ${url}.` : reason),
      received(data) {
        try {
          const bytes = new Uint8Array(/** @type {ArrayBuffer} */ (data));
          if (bytes[0] !== Kind.ROOMS) throw new Malformed("it sent no list of rooms");
          const answer = unpack(bytes.subarray(1));
          resolve({ ...answer, rooms: answer.rooms.map(roomInfo), next: answer.next ?? null });
          // The server closes the link.
          clearTimeout(timer);
        } catch (error) {
          const { message } = /** @type {Error} */ (error);
          end(Close.BAD_MESSAGE, `The server broke the protocol: ${message}.`);
        }
      },
    });
    const timer = setTimeout(
      () => end(Close.HANDSHAKE_TIMEOUT, `Listing the rooms took over ${timeoutS} s.`),
      Math.min(untilMs - performance.now(), 2 ** 31 - 1),
    );
  });
}
