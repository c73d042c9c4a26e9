import { Disconnected } from "../errors.js";
import { Close, Kind } from "../wire/messages.js";
import { Link } from "./link.js";
import { Addresses } from "./addresses.js";
import { fetchToken } from "./settings.js";

/** @typedef {import("./callbacks.js").Status} Status */
/**
 * @typedef {object} Reconnect
 * @property {number} silenceS the time with nothing from the server after which the link is lost
 * @property {number} attemptS the time that one attempt has, from dialling to the welcome
 * @property {number} backoffS the most that it waits before an attempt
 * @property {number} giveUpS when to stop trying, if sooner than the server does; with 0 it never tries
 */
/**
 * @typedef {object} Clock
 * @property {() => number} now in milliseconds
 * @property {(atMs: number, wake: () => void) => void} alarm replaces the last alarm; Infinity sets none
 */

const LOST = [Close.LINK_LOST, Close.SILENT, Close.REPLACED];
const FIRST_BACKOFF_MS = 250;
const LONGEST_NAP_MS = 250;
/** A longer wait between two wakes was this page's pause, and says nothing of the server. */
const MOST_QUIET_PER_WAKE_MS = 1000;

/** Keeps a core linked to its server: dials, notices a lost link, resumes, and gives up. */
export class Connection {
  /** @type {Status} */
  status = "connecting";
  /** @type {Disconnected | null} */
  ending = null;
  addedLatencyMs = 0;
  decodeMs = 0;
  /** @type {Link | null} */
  #link = null;
  /** To the shard that the session is crossing to, until that welcomes it. @type {Link | null} */
  #next = null;
  #addresses;
  #quietMs = 0;
  #wokeAtMs;
  #dialAtMs = Infinity;
  #giveUpAtMs;
  #alarmAtMs = Infinity;
  #attempts = 0;
  #loss = new Disconnected(Close.LINK_LOST, "The connection was lost.");
  #core;
  #clock;
  #settings;

  /**
   * @param {import("./core.js").Core} core
   * @param {Clock} clock
   * @param {ReturnType<typeof import("./settings.js").settingsFrom>} settings
   */
  constructor(core, clock, settings) {
    this.#core = core;
    this.#clock = clock;
    this.#settings = settings;
    this.#addresses = new Addresses(settings.url);
    core.onRoute = (route) => this.#route(route);
    this.#wokeAtMs = clock.now();
    this.#giveUpAtMs = clock.now() + settings.timeoutS * 1000;
    core.onSynced = () => {
      this.#addresses.redirects = 0;
      this.#become("playing");
    };
    this.#dial();
    this.#schedule();
  }

  /** Ends the session. @type {(code: number, reason: string, sentCode?: number) => void} */
  end(code, reason, sentCode = Close.NORMAL) {
    if (this.ending) return;
    this.ending = new Disconnected(code, reason);
    this.#hangUp(sentCode);
    this.#core.abandon(this.ending);
    this.#schedule();
    this.#become("closed");
  }

  /** Gives the link up as lost, so that the server keeps the session. @param {string} reason */
  drop(reason) {
    if (this.#link) this.#closed(Close.SILENT, reason);
  }

  /** Wakes sooner, if an input has come due. */
  stir() {
    if ((this.#core.uplink?.dueAtMs ?? Infinity) < this.#alarmAtMs) this.#schedule();
  }

  #dial() {
    this.#dialAtMs = Infinity;
    const token = this.#core.secret ? null : this.#settings.token;
    if (typeof token !== "function") return this.#open(token);
    fetchToken(token)
      .then((text) => this.ending || this.#open(text))
      .catch((error) =>
        this.end(error instanceof Disconnected ? error.code : Close.LINK_LOST, error.message),
      );
  }

  /** @param {string | null} token */
  #open(token) {
    this.#quietMs = 0;
    const { current, redirects } = this.#addresses;
    this.#link = this.#connect(current, (link) =>
      this.#core.linkOpened((bytes) => link.send(bytes), token, redirects),
    );
  }

  /** @type {(url: string, opened: (link: Link) => void) => Link} */
  #connect(url, opened) {
    const link = new Link(url, this.#settings.Socket, {
      now: this.#clock.now,
      addedLatencyMs: () => this.addedLatencyMs,
      opened: () => opened(link),
      received: (data) => (link === this.#next ? this.#cross(url, data) : this.#received(data)),
      closed: (code, reason) =>
        link === this.#next ? this.#dropNext() : this.#closed(code, reason),
      reschedule: () => this.#schedule(),
    });
    return link;
  }

  /** @param {{to?: unknown, fallbacks?: unknown}} route */
  #route(route) {
    const to = this.#addresses.read(route);
    if (!to) return;
    this.#dropNext();
    if (this.#core.uplink) {
      this.#next = this.#connect(to, (link) => link.send(this.#core.greeting(null, 1)));
    } else if (this.#addresses.redirect(to)) {
      this.#hangUp(Close.REPLACED);
      this.#dial();
    } else {
      this.#closed(Close.SILENT, "The shards keep sending this client on.");
    }
  }

  /** The old link is given up only once the next shard has the session. @type {(url: string, data: unknown) => void} */
  #cross(url, data) {
    const link = this.#next;
    if (!link || new Uint8Array(/** @type {ArrayBuffer} */ (data))[0] !== Kind.WELCOME)
      return this.#dropNext();
    this.#link?.close(Close.REPLACED);
    [this.#link, this.#next, this.#dialAtMs] = [link, null, Infinity];
    this.#addresses.current = url;
    this.#core.linkCrossed((bytes) => link.send(bytes));
    this.#received(data);
  }

  #dropNext() {
    this.#next?.close(Close.REPLACED);
    this.#next = null;
  }

  /** @param {unknown} data */
  #received(data) {
    const startedMs = this.#clock.now();
    this.#quietMs = 0;
    try {
      if (typeof data === "string") throw new Error("it sent text");
      this.#core.receive(new Uint8Array(/** @type {ArrayBuffer} */ (data)), startedMs);
    } catch (error) {
      const reason = `The server broke the protocol: ${/** @type {Error} */ (error).message}.`;
      this.end(Close.BAD_MESSAGE, reason, Close.BAD_MESSAGE);
    }
    this.decodeMs += this.#clock.now() - startedMs;
    this.stir();
  }

  /** @type {(code: number, reason: string) => void} */
  #closed(code, reason) {
    const { silenceS, backoffS, giveUpS } = this.#settings;
    const url = this.#addresses.current;
    const { session, secret } = this.#core;
    const nowMs = this.#clock.now();
    const restarts = code === Close.RESTARTING;
    // A server that is being replaced can refuse or drop a few attempts before the next one is up.
    const mayPass = restarts || LOST.includes(code) || (!secret && code === Close.GOING_AWAY);
    if (code === Close.LINK_LOST)
      reason = session ? "The connection was lost." : `Cannot reach ${url}.`;
    if (!session || !mayPass || !giveUpS)
      return this.end(code, reason || `The server closed the link (${code}).`);

    this.#hangUp(Close.SILENT);
    if (this.status !== "reconnecting" || (restarts && secret)) {
      this.#loss = new Disconnected(code, reason);
      this.#attempts = 0;
      this.#addresses.noteLoss();
      this.#giveUpAtMs = nowMs + Math.min(giveUpS, session.welcome.resume_s + silenceS) * 1000;
    }
    this.#dialAtMs =
      nowMs + Math.random() * Math.min(FIRST_BACKOFF_MS * 2 ** this.#attempts++, backoffS * 1000);
    this.#schedule();
    if (restarts && secret) this.#core.forgetSession(this.#loss);
    this.#become("reconnecting");
  }

  /** @param {number} code */
  #hangUp(code) {
    this.#link?.close(code);
    this.#link = null;
    this.#dropNext();
    this.#core.linkEnded();
  }

  #wake() {
    const { silenceS, attemptS, timeoutS } = this.#settings;
    const nowMs = this.#clock.now();
    this.#quietMs += Math.min(nowMs - this.#wokeAtMs, MOST_QUIET_PER_WAKE_MS);
    this.#wokeAtMs = nowMs;
    this.#link?.release();
    this.#next?.release();
    const { uplink, secret } = this.#core;
    if (this.ending) return;

    if (uplink) {
      uplink.noteTimer(nowMs);
      this.#core.advance(nowMs);
      if (this.#quietMs > silenceS * 1000) this.drop(`The server was silent for ${silenceS} s.`);
    } else if (this.status === "connecting") {
      if (nowMs >= this.#giveUpAtMs)
        this.end(Close.HANDSHAKE_TIMEOUT, `Joining took over ${timeoutS} s.`);
    } else if (nowMs >= this.#dialAtMs) {
      this.#addresses.turn();
      this.#dial();
    } else if (nowMs >= this.#giveUpAtMs) {
      this.end(this.#loss.code, this.#loss.reason, Close.SILENT);
    } else if (this.#quietMs > (secret ? attemptS : timeoutS) * 1000 + this.addedLatencyMs) {
      this.drop("The server did not answer.");
    }
    this.#schedule();
  }

  #schedule() {
    this.#alarmAtMs = Math.min(
      this.#wokeAtMs + LONGEST_NAP_MS,
      this.#core.uplink?.dueAtMs ?? Infinity,
      this.#dialAtMs,
      this.#link?.dueAtMs ?? Infinity,
      this.#next?.dueAtMs ?? Infinity,
    );
    this.#clock.alarm(this.ending ? Infinity : this.#alarmAtMs, () => this.#wake());
  }

  /** @param {Status} status */
  #become(status) {
    if (this.status === status || (this.ending && status !== "closed")) return;
    this.status = status;
    this.#core.callbacks.emit("status", status);
  }
}
