import { shownPose } from "../drawing/pose.js";
import { CommandError, Malformed } from "../errors.js";
import { Replica } from "../mirror/replica.js";
import { World } from "../mirror/world.js";
import { Flag, hello, Kind, moved } from "../wire/messages.js";
import { Reader } from "../wire/reader.js";
import { unpack } from "../wire/unpack.js";
import { Acts } from "./acts.js";
import { Announcer } from "./announcer.js";
import { Callbacks } from "./callbacks.js";
import { Commands } from "./commands.js";
import { Controls } from "./controls.js";
import { Predictor } from "./predictor.js";
import { Reporting } from "./reporting.js";
import { Session } from "./session.js";
import { Uplink } from "./uplink.js";

/** @typedef {import("../drawing/pose.js").Pose} Pose */

const ROUND_TRIP_WEIGHT = 0.25;
/** With no frame for this long, the player is looking at nothing. */
const STALE_VIEW_MS = 250;

/** A client with no socket and no clock: bytes and the time go in, and bytes come out. */
export class Core {
  replica = new Replica();
  world = new World(this.replica);
  callbacks = new Callbacks();
  announcer = new Announcer(this.replica, this.callbacks);
  acts = new Acts();
  controls = new Controls();
  commands = new Commands();
  predictor = new Predictor();
  reporting = new Reporting();
  /** The latest, which stays readable when it has ended. @type {Session | null} */
  session = null;
  /** Present from a link's welcome to its end. @type {Uplink | null} */
  uplink = null;
  /** @type {Uint8Array | null} */
  secret = null;
  /** @type {number | null} */
  roundTripS = null;
  bytesReceived = 0;
  resumes = 0;
  crossings = 0;
  /** Called with what a cluster says of its other shards. @type {(route: {to?: unknown, fallbacks?: unknown}) => void} */
  onRoute = () => {};
  /** The last link's, while the welcome of the shard after it is handled. @type {Uplink | null} */
  #crossedFrom = null;
  /** Called when a link's resync is complete, before that snapshot's callbacks. */
  onSynced = () => {};
  /** @type {(bytes: Uint8Array) => void} */
  #send = () => {};
  #frameAtMs = -Infinity;
  #nowMs = 0;
  /** From a move's welcome until the new world is whole. */
  #owesMove = false;
  #quietPingMs;
  /** @type {import("./uplink.js").Source} */
  #source;

  /**
   * @param {Record<string, unknown>} helloKeys
   * @param {{stepping?: boolean, silenceS?: number}} [settings]
   */
  constructor(helloKeys, { stepping = false, silenceS = 5 } = {}) {
    this.helloKeys = helloKeys;
    this.#quietPingMs = (silenceS * 1000) / 2;
    this.#source = {
      differsFrom: (steps) => this.controls.differsFrom(steps),
      isReady: () => !stepping || this.acts.hasUnsent || this.commands.areWaiting,
      take: (skipped) => {
        const sample = skipped ? null : this.controls.take(this.viewTick(this.#nowMs));
        this.predictor.advance(sample && this.controls.values(sample.steps));
        this.acts.noteSent();
        return sample;
      },
    };
  }

  /** Says hello on a new link. @type {(send: (bytes: Uint8Array) => void, token?: string | null, redirects?: number) => void} */
  linkOpened(send, token, redirects = 0) {
    this.#send = send;
    send(this.greeting(token, redirects));
  }

  /** @type {(token: string | null | undefined, redirects: number) => Uint8Array} */
  greeting(token, redirects) {
    const hash = this.session?.welcome.schema_hash;
    const resuming = { resume: this.secret, ...(hash ? { schema_hash: hash } : {}) };
    const proof = this.secret ? resuming : token ? { token } : {};
    return hello({ ...this.helloKeys, ...proof, ...(redirects ? { redirects } : {}) });
  }

  /** The next shard's welcome is about to come, on a link that has said hello. @param {(bytes: Uint8Array) => void} send */
  linkCrossed(send) {
    this.#send = send;
    this.#crossedFrom = this.uplink;
    this.uplink = null;
  }

  linkEnded() {
    this.uplink = null;
  }

  /** Ends the session and empties the world, so that the next link joins afresh. @param {Error} error */
  forgetSession(error) {
    this.secret = null;
    this.abandon(error);
    this.#emptyWorld();
  }

  /** Fails whatever waits for the server. @param {Error} error */
  abandon(error) {
    this.commands.abandon(error);
    this.acts.abandon(error);
  }

  /**
   * @param {Uint8Array} bytes one message
   * @param {number} nowMs
   * @throws {Malformed}
   */
  receive(bytes, nowMs) {
    this.bytesReceived += bytes.length;
    const reader = new Reader(bytes);
    const kind = reader.u8();
    const { session, uplink } = this;
    if (kind === Kind.PONG) {
      const tookS = (nowMs - reader.f64()) / 1000;
      this.roundTripS = tookS + ((this.roundTripS ?? tookS) - tookS) * (1 - ROUND_TRIP_WEIGHT);
    } else if (kind === Kind.WELCOME) {
      this.#welcome(unpack(reader.take(reader.left)));
    } else if (kind === Kind.ROUTE) {
      this.onRoute(unpack(reader.take(reader.left)));
    } else if (kind === Kind.SNAPSHOT && session && uplink) {
      this.#snapshot(reader, session, uplink, nowMs);
      // Timers barely run in a hidden tab, but messages still arrive.
      this.advance(nowMs);
      this.uplink?.acknowledgeIfThrottled(nowMs);
    } else if (kind !== Kind.AUDIT) {
      throw new Malformed(`a message of kind ${kind} was not expected`);
    }
  }

  /** @param {number} nowMs */
  sendCommands(nowMs) {
    if (this.uplink) this.commands.flush(nowMs, this.#send);
  }

  /** Sends what is due, and predicts it. @param {number} nowMs */
  advance(nowMs) {
    this.sendCommands(nowMs);
    if (this.uplink) this.reporting.flush(nowMs, this.#send);
    this.#nowMs = nowMs;
    this.uplink?.advance(nowMs, this.#quietPingMs);
  }

  /** What the player is looking at, or null. @param {number} nowMs */
  viewTick(nowMs) {
    return this.session && !this.session.isLockstep && nowMs - this.#frameAtMs < STALE_VIEW_MS
      ? this.session.drawing.clock.frameTick
      : null;
  }

  /** @param {number} nowMs */
  beginFrame(nowMs) {
    this.controls.endFrame();
    this.advance(nowMs);
    this.#frameAtMs = nowMs;
    this.session?.drawing.clock.noteFrame(nowMs);
  }

  /** @type {(row: import("../mirror/entity.js").Row, out: Pose) => Pose} */
  drawn(row, out) {
    const { session, uplink } = this;
    if (!session || !row.track || this.#frameAtMs === -Infinity)
      return Object.assign(out, shownPose(row));
    const { frameTick, isAsleep } = session.drawing.clock;
    // Nothing is still moving in a world that sleeps.
    if (!row.eased || !row.isSteered)
      return row.track.poseAt(frameTick, isAsleep ? Infinity : session.tick, out);
    const ticksSinceStep = uplink ? (this.#frameAtMs - uplink.steppedAtMs) / uplink.tickMs : NaN;
    return row.eased.poseAt(
      Number.isNaN(ticksSinceStep) ? 1 : ticksSinceStep,
      this.#frameAtMs,
      out,
    );
  }

  /** @param {import("./session.js").Welcome} welcome */
  #welcome(welcome) {
    const counts = [welcome?.moves, welcome?.commands_received];
    if (!counts.every((count) => Number.isSafeInteger(count) && count >= 0))
      throw new Malformed("the welcome has a count that is not a whole number");
    const before = this.secret && this.session;
    if (before && welcome.schema_hash === before.welcome.schema_hash)
      welcome.schema ??= before.schema;
    const isMove = before !== null && welcome.moves > before.welcome.moves;
    if (this.uplink && !isMove) throw new Malformed("a second welcome came to the same session");
    if (this.uplink) this.#send(moved());
    if (isMove) {
      const [moves, answers] = welcome.answers ?? [];
      if (moves === before.welcome.moves)
        for (const item of answers ?? []) this.commands.answer(item);
      this.uplink = null;
      this.#emptyWorld();
      this.commands.abandon(
        new CommandError("moved", "The player was moved before this could run."),
      );
    }
    const resumed = isMove ? null : before;
    const session = resumed ?? this.#join(welcome);
    if (!resumed) this.#owesMove = isMove;
    resumed?.resume(welcome);
    this.secret = welcome.secret;
    this.uplink = new Uplink(session, this.#source, this.#send);
    const [from, applied] = [resumed && this.#crossedFrom, welcome.inputs_applied ?? null];
    const resent = from && applied !== null ? this.uplink.follow(from, applied) : null;
    this.#crossedFrom = null;
    if (resent !== null) this.crossings++;
    else if (resumed) this.resumes++;
    this.onRoute({ fallbacks: welcome.fallbacks });
    this.predictor.startLink(session.schema.tick_hz, resent ?? 0);
    this.commands.resendAfter(welcome.commands_received);
    this.acts.sendAgain();
    if (resent === null) this.controls.forgetTaps();
    if (!resumed) this.callbacks.emit("welcome");
  }

  #emptyWorld() {
    this.replica.unbindAll();
    this.replica.prune();
    this.announcer.items();
    this.announcer.departures();
    this.replica.forgetLeft();
  }

  /** @param {import("./session.js").Welcome} welcome */
  #join(welcome) {
    try {
      const session = new Session(welcome);
      this.controls.start(session.schema.input);
      this.replica.start(session.layouts);
      return (this.session = session);
    } catch (error) {
      throw error instanceof Malformed
        ? error
        : new Malformed("the welcome has no valid schema", { cause: error });
    }
  }

  /** @type {(reader: Reader, session: Session, uplink: Uplink, nowMs: number) => void} */
  #snapshot(reader, session, uplink, nowMs) {
    const { replica, callbacks } = this;
    const flags = reader.u8();
    if (reader.u16() !== uplink.nextSnapshot) throw new Malformed("a snapshot is out of order");
    session.noteTick(reader.u32());
    const appliedNumber = reader.u16();
    const mail = flags & Flag.HAS_MAIL ? reader.take(reader.varint()) : null;
    const exact = flags & Flag.HAS_EXACT ? reader.take(reader.varint()) : null;

    if (flags & Flag.RESET) replica.unbindAll();
    replica.apply(reader);
    if (exact) replica.applyExact(new Reader(exact));
    if (flags & Flag.SYNCED) replica.prune();
    const news = mail ? session.readMail(unpack(mail), this.commands, this.world) : [];
    uplink.noteSnapshot(reader.at, flags, appliedNumber, nowMs);
    if (uplink.inputsApplied === uplink.inputsSent) this.acts.noteApplied();
    if (!session.isLockstep) session.drawing.noteSnapshot(replica, session.tick, flags, nowMs);
    const sessionId = session.welcome.session;
    const isRunning = session.stage === "running";
    const applied = this.predictor.reconcile(replica, {
      sessionId,
      appliedNumber,
      isRunning,
      nowMs,
    });

    if (flags & Flag.SYNCED) this.onSynced();
    this.announcer.arrivals();
    this.announcer.items();
    for (const [kind, value] of news) callbacks.emit(kind, value);
    for (const report of applied) callbacks.emit("applied", ...report);
    this.announcer.departures();
    if (replica.left.some((row) => row.id === session.avatarId)) session.avatarId = null;
    replica.forgetLeft();
    if (flags & Flag.SYNCED && this.#owesMove) {
      this.#owesMove = false;
      callbacks.emit("move", session.room);
    }
    callbacks.emit("snapshot", session.tick);
  }
}
