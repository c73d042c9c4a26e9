import { Disconnected } from "../errors.js";
import { Close } from "../wire/messages.js";
import { Link } from "./link.js";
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
    this.#wokeAtMs = clock.now();
    this.#giveUpAtMs = clock.now() + settings.timeoutS * 1000;
    core.onSynced = () => this.#become("playing");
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
    const link = new Link(this.#settings.url, this.#settings.Socket, {
      now: this.#clock.now,
      addedLatencyMs: () => this.addedLatencyMs,
      opened: () => this.#core.linkOpened((bytes) => link.send(bytes), token),
      received: (data) => this.#received(data),
      closed: (code, reason) => this.#closed(code, reason),
      reschedule: () => this.#schedule(),
    });
    this.#link = link;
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
    const { url, silenceS, backoffS, giveUpS } = this.#settings;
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
    this.#core.linkEnded();
  }

  #wake() {
    const { silenceS, attemptS, timeoutS } = this.#settings;
    const nowMs = this.#clock.now();
    this.#quietMs += Math.min(nowMs - this.#wokeAtMs, MOST_QUIET_PER_WAKE_MS);
    this.#wokeAtMs = nowMs;
    this.#link?.release();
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
