// A real Client on a scripted socket, in virtual time.

import { Client } from "../../../client_sdk/web/index.js";
import { Flag, Kind } from "../../../client_sdk/web/wire/messages.js";
import { pack } from "../../../client_sdk/web/wire/pack.js";
import { Reader } from "../../../client_sdk/web/wire/reader.js";
import { unpack } from "../../../client_sdk/web/wire/unpack.js";

export { Flag };

const int = (name, high = 2 ** 52) => ({ name, kind: "int", default: 0, low: 0, high });
const float = (name, low, high, step) => ({ name, kind: "float", default: 0, low, high, step });
const node = (path, fields, audience = "everyone") => ({ path, audience, rate_hz: null, fields });
const roles = node(
  "$roles",
  ["authority", "controller", "epoch", "granted"].map((n) => int(n)),
);
const heading = { name: "heading", kind: "angle", default: 0, bits: 8 };
const transform = node("transform", [
  heading,
  ...["x", "y", "z"].map((n) => float(n, 0, 100, 0.01)),
]);
const badge = node("badge", [
  { name: "name", kind: "text", default: "", max_chars: 4 },
  int("__proto__", 9),
]);

export const schema = (tickHz = 20) => ({
  size_m: [100, 100],
  tick_hz: tickHz,
  types: [
    {
      name: "Player",
      placed: true,
      teleport_m_s: 100,
      nodes: [roles, transform, badge, node("mind", [], "server")],
    },
    { name: "Board", placed: false, nodes: [roles] },
  ],
  events: [{ name: "Seen", fields: [{ name: "who", kind: "ref", default: null }] }],
  commands: [],
  input: {
    name: "Pad",
    fields: [float("x", -1, 1, 0.01), { name: "fire", kind: "bool", default: false }],
  },
});

export const varint = (n) => (n < 128 ? [n] : [128 + (n % 128), ...varint(Math.floor(n / 128))]);
export const signed = (n) => varint(n < 0 ? -2 * n - 1 : 2 * n);
const littleEndian = (Type, value) => new Uint8Array(Type.of(value).buffer);

// Each of these is a record at the handle `gap` past the previous record's.
export const enter = (id, { x = 0, mine = false, gap = 0 } = {}) => [
  ...varint(gap * 8 + 4),
  ...varint(id),
  0,
  0b11,
  0b10,
  ...signed(+mine),
  0b10,
  ...signed(x * 100),
];
export const move = (dxM, gap = 0) => [gap * 8 + 2, ...signed(Math.round(dxM * 100)), 0];
export const turn = (steps) => [0, 0b10, 0b1, ...signed(steps)];
export const leave = (gap = 0) => [gap * 8 + 6];
export const exactX = (id, x) => [id, 1, 1, ...littleEndian(Float64Array, x), 0];

export class Rig {
  nowMs = 0;
  sockets = [];
  /** What the client gave to `console.error`. */
  errors = [];
  /** The least time between two timers, as in a hidden tab. */
  throttleMs = 0;
  tick = 0;
  #timer = null;

  constructor(t, options = {}) {
    const rig = this;
    const globals = { setTimeout, clearTimeout };
    const { error } = console;
    performance.now = () => this.nowMs;
    console.error = (...parts) => this.errors.push(parts);
    globalThis.setTimeout = (run, ms) =>
      (this.#timer = { run, atMs: this.nowMs + Math.max(ms, this.throttleMs) });
    globalThis.clearTimeout = () => (this.#timer = null);
    t?.after(() => {
      Object.assign(globalThis, globals);
      console.error = error;
      delete performance.now;
    });

    class Socket extends EventTarget {
      readyState = 0;
      sent = [];
      snapshots = 0;
      constructor(url) {
        super();
        this.url = url;
        rig.sockets.push(this);
      }
      send(bytes) {
        this.sent.push(bytes);
      }
      close(code) {
        [this.readyState, this.closeCode] = [3, code];
      }
    }
    this.client = new Client(options.url, { WebSocket: Socket, ...options.client });
  }

  get socket() {
    return this.sockets.at(-1);
  }

  get hello() {
    return unpack(this.socket.sent[0].subarray(3));
  }

  get commands() {
    return this.#sent(Kind.COMMAND).map((bytes) => unpack(bytes.subarray(1)));
  }

  get acknowledgements() {
    return this.#sent(Kind.INPUT).map((bytes) => bytes[1] + 256 * bytes[2]);
  }

  get inputs() {
    const readers = this.#sent(Kind.INPUT).map((bytes) => new Reader(bytes.subarray(3)));
    return readers
      .filter((r) => r.left)
      .map((r) => ({
        number: r.u16(),
        x: r.signed(),
        fire: r.signed(),
        view: r.left ? r.u16() / 64 : null,
      }));
  }

  pass(ms) {
    const untilMs = this.nowMs + ms;
    while (this.#timer?.atMs <= untilMs) {
      const { run, atMs } = this.#timer;
      this.#timer = null;
      this.nowMs = Math.max(this.nowMs, atMs);
      run();
    }
    this.nowMs = untilMs;
  }

  /** Waits for the client to dial again. */
  redial() {
    const before = this.sockets.length;
    for (let left = 10_000; left && this.sockets.length === before; left--) this.pass(1);
  }

  receive(bytes) {
    this.#fire("message", { data: Uint8Array.from(bytes).buffer });
  }

  close(code, reason = "") {
    this.socket.readyState = 3;
    this.#fire("close", { code, reason });
  }

  open() {
    this.socket.readyState = 1;
    this.#fire("open");
  }

  welcome(keys = {}) {
    this.open();
    const secret = Uint8Array.of(this.sockets.length);
    const usual = {
      session: 1,
      world: "main",
      game: "g",
      resume_s: 60,
      commands_received: 0,
      view_m: 50,
      room: { code: "ABCDEF", options: {} },
      moves: 0,
    };
    this.receive(pack({ ...usual, secret, looks: {}, schema: schema(), ...keys }, [Kind.WELCOME]));
  }

  snapshot(records = [], { flags = 0, applied = 0, mail, exact } = {}) {
    const sized = (bytes) => (bytes ? [...varint(bytes.length), ...bytes] : []);
    this.receive([
      Kind.SNAPSHOT,
      flags | (mail ? Flag.HAS_MAIL : 0) | (exact ? Flag.HAS_EXACT : 0),
      ...littleEndian(Uint16Array, ++this.socket.snapshots),
      ...littleEndian(Uint32Array, ++this.tick),
      ...littleEndian(Uint16Array, applied),
      ...sized(mail && pack(mail)),
      ...sized(exact),
      ...records.flat(),
    ]);
  }

  /** A welcome and a whole resync. By default, entity 1 is the avatar, at x = 10. */
  join(records = [enter(1, { x: 10, mine: true })], welcome = {}) {
    this.welcome(welcome);
    this.snapshot(records, { flags: Flag.RESET | Flag.SYNCED, mail: [1, ["avatar", 1]] });
    return this;
  }

  /** Every callback of these kinds from now on, as text. */
  log(...kinds) {
    const lines = [];
    const name = (value) => value?.id ?? value?.typeName ?? value ?? "";
    for (const kind of kinds)
      this.client.on(kind, (value) => lines.push(`${kind} ${name(value)}`.trim()));
    lines.length = 0;
    return lines;
  }

  #sent(kind) {
    return this.socket.sent.filter((bytes) => bytes[0] === kind);
  }

  #fire(type, keys = {}) {
    this.socket.dispatchEvent(Object.assign(new Event(type), keys));
  }
}
