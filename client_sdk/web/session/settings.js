import { Disconnected } from "../errors.js";
import { Close } from "../wire/messages.js";
import { isPlain } from "../wire/pack.js";

const RECONNECT = { silenceS: 5, attemptS: 3, backoffS: 2, giveUpS: Infinity };
const ROOM_CHOICE = ["world", "code", "create", "match", "label", "listed", "spectate"];
const OPTIONS = [
  "name",
  ...ROOM_CHOICE,
  "token",
  "stepping",
  "step",
  "predict",
  "reconnect",
  "timeoutS",
  "WebSocket",
];
const LOCAL_SERVER = "ws://127.0.0.1:7777";

/**
 * Checks a client's arguments, and fills in their defaults.
 * @param {string | URL | undefined} url
 * @param {import("../client.js").Options} options
 */
export function settingsFrom(url, options) {
  const { reconnect = true, timeoutS = 15, WebSocket: Socket = globalThis.WebSocket } = options;
  const given = reconnect === false ? { giveUpS: 0 } : reconnect === true ? {} : reconnect;
  refuseUnknown("option", options, OPTIONS);
  refuseUnknown("reconnect setting", given, Object.keys(RECONNECT));
  const times = { ...RECONNECT, ...given, timeoutS };
  for (const [name, value] of Object.entries(times)) {
    if (typeof value !== "number" || !(value >= 0))
      throw new RangeError(`${name} takes seconds, not ${value}.`);
  }
  if (!Socket) {
    throw new TypeError(
      "There is no WebSocket here. Use Node 22, or --experimental-websocket, or the WebSocket option.",
    );
  }
  const token = options.token ?? null;
  if (token !== null && typeof token !== "string" && typeof token !== "function")
    throw new TypeError("token takes text, or a function that gives text.");
  return { ...times, url: socketUrl(url), Socket, token };
}

/** What each hello says, apart from a token or a secret. @param {import("../client.js").Options} options */
export function helloKeysFrom(options) {
  const { name = "guest", world, code, label, listed, spectate, predict, step } = options;
  if (typeof code === "string" && !code.trim()) throw new RangeError("The code is empty.");
  const create = checkedOptions("create", options.create);
  const match = checkedOptions("match", options.match);
  const given = Object.entries({ code, create, match, label, listed, spectate });
  return {
    name,
    world: world ?? "",
    predict: Boolean(predict || step),
    ...Object.fromEntries(given.filter(([, value]) => value !== undefined && value !== null)),
  };
}

/** Rejects with `Disconnected` if the user's function fails. @param {string | (() => unknown)} token */
export async function fetchToken(token) {
  try {
    const text = typeof token === "function" ? await token() : token;
    if (typeof text !== "string") throw new TypeError("it gave no text");
    return text;
  } catch (error) {
    const why = error instanceof Error ? error.message : String(error);
    throw new Disconnected(Close.NOT_AUTHENTICATED, `The token function failed: ${why}`);
  }
}

/** A copy of a room's options. @type {(keyword: string, given: unknown) => object | undefined} */
export function checkedOptions(keyword, given) {
  if (given === undefined || given === null) return undefined;
  const isFlat = (/** @type {unknown} */ value) =>
    ["number", "boolean", "string"].includes(typeof value);
  if (isPlain(given) && Object.values(given).every(isFlat)) return { ...given };
  throw new TypeError(
    `${keyword} takes an object of numbers, booleans and text, which may be empty.`,
  );
}

/** @type {(what: string, given: object, names: string[]) => void} */
export function refuseUnknown(what, given, names) {
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown)
    throw new RangeError(`There is no ${what} ${unknown}. There are: ${names.join(", ")}.`);
}

/** @param {string | URL | undefined} given */
function socketUrl(given) {
  const page = globalThis.location;
  const home = page?.protocol.startsWith("http") ? page.origin : LOCAL_SERVER;
  const text = String(given ?? "");
  if (!/^((https?|wss?):\/\/|\/|$)/i.test(text)) {
    throw new TypeError(
      `A server's address starts with ws://, wss://, http://, https:// or /, and ${text} does not.`,
    );
  }
  const url = new URL(text, home);
  url.hash = "";
  return url.href.replace(/^http/, "ws");
}

/** The real time and timers. @returns {import("./connection.js").Clock} */
export function realClock() {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  return {
    now: () => performance.now(),
    alarm(atMs, wake) {
      clearTimeout(timer);
      if (atMs < Infinity)
        timer = setTimeout(wake, Math.max(0, Math.ceil(atMs - performance.now())));
    },
  };
}
