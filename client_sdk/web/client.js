import { newPose, serverPose } from "./drawing/pose.js";
import { rowOf } from "./mirror/entity.js";
import { tasksOf } from "./mirror/tasks.js";
import { Assets } from "./session/assets.js";
import { Connection } from "./session/connection.js";
import { Core } from "./session/core.js";
import { helloKeysFrom, realClock, settingsFrom } from "./session/settings.js";
import { Close } from "./wire/messages.js";

/** @typedef {import("./drawing/pose.js").Pose} Pose */
/** @typedef {import("./mirror/entity.js").Entity} Entity */
/** @typedef {import("./session/callbacks.js").Listeners} Listeners */
/**
 * Does to one controlled entity what the game's predicted systems do for one input.
 * @typedef {(entity: Entity, input: Record<string, any>, dtS: number, client: Client) => void} Step
 */
/**
 * @typedef {object} Options
 * @property {string} [name] the player's, 1 to 32 characters
 * @property {string} [world] the world to join, in place of the URL's path
 * @property {string} [code] join the room with this code
 * @property {import("./session/rooms.js").RoomOptions} [create] create a room with these options
 * @property {import("./session/rooms.js").RoomOptions} [match] join a room with these options, or else create one
 * @property {string} [label] the label of a room that is created
 * @property {boolean} [listed] whether a room that is created is listed and matched
 * @property {boolean} [spectate] join to watch
 * @property {string | (() => string | Promise<string>) | null} [token] proves who is joining; a function is called for each fresh join
 * @property {boolean} [stepping] a lockstep server waits for each call of `act`
 * @property {Step | null} [step] turns prediction on
 * @property {boolean} [predict] asks for exact values, for a step that is assigned later
 * @property {boolean | Partial<import("./session/connection.js").Reconnect>} [reconnect]
 * @property {number} [timeoutS] how long the wait for the first welcome may take
 * @property {import("./session/link.js").SocketClass} [WebSocket] in place of the global one
 */

const MAX_ADDED_LATENCY_MS = 4000;

/**
 * Joins a world, and resolves once everything in scope has arrived.
 * @param {string | URL} [url] by default, the server that this page came from
 * @param {Options} [options]
 * @returns {Promise<Client>} rejects with `Disconnected`
 */
export async function connect(url, options) {
  return new Client(url, options).ready;
}

/** A player's session, and its mirror of the world. */
export class Client {
  #core;
  #connection;
  #clock = realClock();
  /** @type {Step | null} */
  #step = null;

  /**
   * Starts to connect.
   * @param {string | URL} [url] by default, the server that this page came from
   * @param {Options} [options]
   */
  constructor(url, options = {}) {
    const settings = settingsFrom(url, options);
    const { step = null, stepping } = options;
    this.#core = new Core(helloKeysFrom(options), { stepping, silenceS: settings.silenceS });
    this.step = step;
    /** The entities in scope. @readonly */
    this.world = this.#core.world;
    /** The blobs that the game offers. @readonly */
    this.assets = new Assets(settings.url, () => this.#core.session?.welcome.assets ?? {});
    /** Resolves once everything in scope has arrived, or rejects with `Disconnected`. @readonly @type {Promise<Client>} */
    this.ready = new Promise((resolve, reject) => {
      this.on("status", (status) => {
        if (status === "playing") resolve(this);
        if (status === "closed") reject(this.#connection.ending);
      });
    });
    // A page may follow `status` and never await this.
    this.ready.catch(() => {});
    this.#connection = new Connection(this.#core, this.#clock, settings);
  }

  get status() {
    return this.#connection.status;
  }
  get closeCode() {
    return this.#connection.ending?.code ?? null;
  }
  get closeReason() {
    return this.#connection.ending?.reason ?? null;
  }
  get schema() {
    return this.#core.session?.schema ?? null;
  }
  /** By type's name, its hints for drawing. */
  get looks() {
    return this.#core.session?.welcome.looks ?? {};
  }
  get gameName() {
    return this.#core.session?.welcome.game ?? null;
  }
  get worldName() {
    return this.#core.session?.welcome.world ?? null;
  }
  /** The world's code, label, options and seats. */
  get room() {
    return this.#core.session?.room ?? null;
  }
  get isSpectator() {
    return this.#core.session?.isSpectator ?? false;
  }
  /** The `controllerId` of the entities that this client controls. */
  get sessionId() {
    return this.#core.session?.welcome.session ?? null;
  }
  get viewM() {
    return this.#core.session?.viewM ?? 0;
  }
  get stage() {
    return this.#core.session?.stage ?? "loading";
  }
  get tunables() {
    return this.#core.session?.tunables ?? {};
  }
  get tick() {
    return this.#core.session?.tick ?? 0;
  }
  /** The entity that this session sees from, or null. */
  get me() {
    return this.world.get(this.#core.session?.avatarId ?? 0);
  }
  get roundTripS() {
    return this.#core.roundTripS;
  }
  get bytesReceived() {
    return this.#core.bytesReceived;
  }
  /** How many snapshots showed the prediction to be wrong. */
  get corrections() {
    return this.#core.predictor.corrections;
  }
  get resumes() {
    return this.#core.resumes;
  }
  /** The time spent on the server's messages so far, callbacks included. */
  get decodeMs() {
    return this.#connection.decodeMs;
  }

  /** An extra round trip, half each way, for trying a game on a slow link. */
  get addedLatencyMs() {
    return this.#connection.addedLatencyMs;
  }
  set addedLatencyMs(ms) {
    if (typeof ms !== "number" || !(ms >= 0 && ms <= MAX_ADDED_LATENCY_MS)) {
      throw new RangeError(
        `addedLatencyMs takes a number from 0 to ${MAX_ADDED_LATENCY_MS}, not ${ms}.`,
      );
    }
    this.#connection.addedLatencyMs = ms;
  }

  /** The function that predicts, or null. */
  get step() {
    return this.#step;
  }
  set step(step) {
    if (step && typeof step !== "function") throw new TypeError("step takes a function or null.");
    this.#step = step ?? null;
    this.#core.predictor.step = step
      ? (entity, input, dtS) => step(entity, input, dtS, this)
      : null;
  }

  /**
   * Subscribes, and gives the function that unsubscribes. An `enter` or `item` listener is also
   * called at once for what is already there.
   * @template {keyof Listeners} Kind
   * @param {Kind} kind
   * @param {[listener: Listeners[Kind]] | [typeName: string, listener: Listeners[Kind]]} rest
   * @returns {() => void}
   */
  on(kind, ...rest) {
    const [typeName, listener] = rest.length === 2 ? rest : [null, rest[0]];
    return this.#core.announcer.subscribe(kind, typeName, listener);
  }

  /** Sets fields of the input, which goes out every tick. Numbers are clamped. @param {Record<string, unknown>} fields */
  setInput(fields) {
    this.#core.controls.set(fields, this.#core.viewTick(this.#clock.now()));
    this.#connection.stir();
  }

  /**
   * In lockstep, sets fields of the input, and resolves once the world shows a step that had them.
   * @param {Record<string, unknown>} [fields]
   * @returns {Promise<void>} rejects with `Disconnected`
   */
  async act(fields = {}) {
    const { session, acts } = this.#core;
    if (this.#connection.ending) throw this.#connection.ending;
    if (!session?.isLockstep || session.isSpectator)
      throw new TypeError("act is for a player who has joined a server that runs in lockstep.");
    this.setInput(fields);
    const stepped = acts.add();
    this.#core.advance(this.#clock.now());
    return stepped;
  }

  /**
   * Runs a command on the server, once, and resolves with its reply.
   * @param {string} name
   * @param {Record<string, unknown>} [fields]
   * @returns {Promise<any>} rejects with `CommandError` or `Disconnected`
   */
  command(name, fields = {}) {
    if (this.#connection.ending) return Promise.reject(this.#connection.ending);
    const reply = this.#core.commands.add(name, fields);
    this.#core.sendCommands(this.#clock.now());
    // It needs an input behind it. Later, so that an `act` that follows can be that input.
    if (this.#core.session?.isLockstep) queueMicrotask(() => this.#core.advance(this.#clock.now()));
    return reply;
  }

  /** Fixes the moment that `drawn` shows. Call it once a frame. @param {number} [nowMs] as `performance.now()` counts */
  beginFrame(nowMs = this.#clock.now()) {
    if (!Number.isFinite(nowMs))
      throw new TypeError(`beginFrame takes milliseconds, not ${nowMs}.`);
    this.#core.beginFrame(nowMs);
  }

  /** Where to draw an entity in this frame. @param {Entity} entity @param {Pose} [out] filled in and returned */
  drawn(entity, out = newPose()) {
    return this.#core.drawn(placedRow(entity), out);
  }

  /** Where the latest snapshot has an entity, unpredicted. @param {Entity} entity @param {Pose} [out] */
  serverPose(entity, out = newPose()) {
    return serverPose(placedRow(entity), out);
  }

  /** An entity's root tasks, each with its subtasks. @param {Entity} entity */
  tasksOf(entity) {
    return tasksOf(checkedRow(entity), this.schema?.tasks);
  }

  /**
   * Tells the server's operator of a frame's time, an error, or the class of this device. It can be
   * called every frame: a summary goes out every two seconds at most.
   * @param {import("./session/reporting.js").Report} report
   */
  report(report) {
    this.#core.reporting.add(report);
  }

  /** Loses the link on purpose. The client then resumes as it would after a real loss. */
  dropLink() {
    this.#connection.drop("The link was dropped.");
  }

  /** Ends the session. The world stays readable as it last was. */
  close() {
    this.#connection.end(Close.NORMAL, "The client left.");
  }
}

/** @param {Entity} entity */
function checkedRow(entity) {
  const row = rowOf(entity);
  if (!row) throw new TypeError(`${String(entity)} is not an entity.`);
  return row;
}

/** @param {Entity} entity */
function placedRow(entity) {
  const row = checkedRow(entity);
  if (!row.layout.pose)
    throw new TypeError(`${entity.typeName} has no transform, so it has no pose.`);
  return row;
}
