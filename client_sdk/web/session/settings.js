const RECONNECT = { silenceS: 5, attemptS: 3, backoffS: 2, giveUpS: Infinity };
const OPTIONS = ["name", "world", "step", "predict", "reconnect", "timeoutS", "WebSocket"];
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
  return { ...times, url: socketUrl(url), Socket };
}

/** @type {(what: string, given: object, names: string[]) => void} */
function refuseUnknown(what, given, names) {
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
