/** What the page's address says of the player and the room, and what a tab remembers. */

/** @import { Client, RoomInfo } from "../../index.js" */

const [NAME_KEY, TOKEN_KEY] = ["overworld name", "overworld token"];
const ROOM_KEYS = ["world", "code", "spectate", "rooms"];

export const query = () => new URLSearchParams(location.search);

/** Whether the address names a world or a room. */
export const picksRoom = () => Boolean(query().get("world") || query().get("code")?.trim());

export function playerName() {
  const guest = `guest ${100 + Math.floor(Math.random() * 900)}`;
  return query().get("name") || stored("localStorage", NAME_KEY) || guest;
}

/** @param {string} name */
export function rememberName(name) {
  stored("localStorage", NAME_KEY, name);
}

/** The tab's token. One in the fragment is taken out of the address, so that it is never shared. */
export function takeToken() {
  const parts = location.hash.slice(1).split("&");
  const given = parts.find((part) => part.startsWith("token="));
  if (given) {
    const url = new URL(location.href);
    url.hash = parts.filter((part) => !part.startsWith("token=")).join("&");
    history.replaceState(history.state, "", url);
    // A plus sign in a token is no space.
    token = new URLSearchParams(given.replaceAll("+", "%2B")).get("token");
    stored("sessionStorage", TOKEN_KEY, token ?? "");
  }
  return (token ??= stored("sessionStorage", TOKEN_KEY)) || null;
}
/** @type {string | null} */
let token = null;

/** One that was refused would be refused after each reload too. */
export function forgetToken() {
  stored("sessionStorage", TOKEN_KEY, "");
}

/** Loads the page again, to join with this token. @param {string} text */
export function retryWith(text) {
  if (stored("sessionStorage", TOKEN_KEY, text) !== text)
    history.replaceState(history.state, "", `#token=${encodeURIComponent(text)}`);
  location.reload();
}

/** The address for friends: no name and no token. @param {RoomInfo} room */
export function linkTo(room) {
  const url = addressWith({ code: room.code });
  url.searchParams.delete("name");
  return url.href;
}

/** So that a reload comes back to this room. @param {Client} client */
export function showRoomInAddress({ room, isSpectator }) {
  if (!room) return;
  const keys = { code: room.code, ...(isSpectator ? { spectate: "" } : {}) };
  history.replaceState(history.state, "", addressWith(keys));
}

export function goToRooms() {
  location.assign(addressWith({ rooms: "" }));
}

/** @param {Record<string, string>} keys */
function addressWith(keys) {
  const url = new URL(location.href);
  url.hash = "";
  for (const key of ROOM_KEYS) url.searchParams.delete(key);
  for (const [key, value] of Object.entries(keys)) url.searchParams.set(key, value);
  return url;
}

/**
 * Reads a key, after writing it if a value is given. A browser can forbid storage altogether.
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} key
 * @param {string} [value]
 */
function stored(store, key, value) {
  try {
    if (value !== undefined) window[store].setItem(key, value);
    return window[store].getItem(key);
  } catch {
    return null;
  }
}
