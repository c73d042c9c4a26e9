import {
  isTyping,
  pollGamepads,
  stickMover,
  watchFinger,
  watchKeyboard,
  watchMouse,
} from "./devices.js";
import { isSource, Sources } from "./sources.js";

/** By action's name, the sources that drive it. @typedef {Record<string, string[]>} Bindings */
/** @typedef {{sources: string[], value: number, pressed: boolean, released: boolean}} Action */

const DOWN = 0.5;

/** Named actions over keyboard, mouse, gamepad and touch. */
export class Actions {
  /** Set it to read every action as 0, as while a menu is open. */
  muted = false;
  /** Where the mouse or finger is, in CSS pixels from the target's top left corner. */
  pointer = { x: 0, y: 0 };
  /** How far the wheel turned in this frame, in pixels; downwards is positive. */
  wheel = 0;
  /** For drawing the virtual stick: where in the window the finger landed, and its tilt from -1 to 1. */
  stick = { active: false, originX: 0, originY: 0, x: 0, y: 0 };
  /** @type {Map<string, Action>} */
  #actions = new Map();
  #sources = new Sources();
  #mouse = { x: 0, y: 0, wheel: 0 };
  #listening = new AbortController();
  #deadZone;
  #hasFocus = true;
  /** @type {((source: string | null) => void) | null} */
  #captor = null;
  /** The source that `capture` took, which drives nothing until it is pressed again. @type {string | null} */
  #captured = null;

  /**
   * @param {Bindings} bindings
   * @param {{target?: HTMLElement, deadZone?: number}} [options] `target` is where the mouse counts
   */
  constructor(bindings, { target = document.documentElement, deadZone = 0.15 } = {}) {
    if (!(deadZone >= 0 && deadZone < 1))
      throw new RangeError(`deadZone is from 0 up to 1, not ${deadZone}.`);
    this.#deadZone = deadZone;
    for (const name of Object.keys(bindings)) {
      this.#actions.set(name, { sources: [], value: 0, pressed: false, released: false });
    }
    this.rebind(bindings);

    const { signal } = this.#listening;
    /** @param {string} source */
    const claims = (source) =>
      Boolean(this.#captor) ||
      (!this.muted && [...this.#actions.values()].some((a) => a.sources.includes(source)));
    watchKeyboard(this.#sources, claims, signal);
    watchMouse(this.#sources, target, this.#mouse, claims, signal);
    window.addEventListener("blur", () => this.#setFocus(false), { signal });
    window.addEventListener("focus", () => this.#setFocus(true), { signal });
    document.addEventListener("visibilitychange", () => this.#setFocus(!document.hidden), {
      signal,
    });
    this.#sources.intercept = (source) => {
      if (source === this.#captured) this.#captured = null;
      return this.#endCapture(source);
    };
  }

  /** A copy of the bindings, which `JSON.stringify` can save and `rebind` can take back. @returns {Bindings} */
  get bindings() {
    return Object.fromEntries(
      [...this.#actions].map(([name, { sources }]) => [name, [...sources]]),
    );
  }

  /** Replaces the sources of the actions named. A mistake throws, and changes nothing. @param {Bindings} bindings */
  rebind(bindings) {
    for (const [name, sources] of Object.entries(bindings)) {
      this.#action(name);
      if (!Array.isArray(sources))
        throw new TypeError(`The action ${name} takes a list of sources.`);
      const wrong = sources.findIndex((source) => !isSource(source));
      if (wrong >= 0)
        throw new RangeError(
          `${name}: ${sources[wrong]} is not a source, such as KeyW, Mouse0 or Pad0.`,
        );
    }
    for (const [name, sources] of Object.entries(bindings))
      this.#action(name).sources = [...sources];
  }

  /** The next source that the player presses, or null for Escape. It drives no action. @returns {Promise<string | null>} */
  capture() {
    this.#captor?.(null);
    return new Promise((resolve) => (this.#captor = resolve));
  }

  /** Reads the devices. Call it once a frame, before asking about any action. */
  update() {
    const sources = this.#sources;
    if (this.#hasFocus) pollGamepads(sources, this.#deadZone);
    const isMuted = this.muted || isTyping();
    for (const action of this.#actions.values()) {
      const live = isMuted ? [] : action.sources.filter((source) => source !== this.#captured);
      const wasDown = action.value >= DOWN;
      action.value = Math.max(0, ...live.map((source) => sources.level(source)));
      action.pressed = live.some((source) => sources.wasTapped(source));
      action.released = wasDown && action.value < DOWN;
    }
    [this.pointer.x, this.pointer.y] = [this.#mouse.x, this.#mouse.y];
    this.wheel = isMuted ? 0 : this.#mouse.wheel;
    this.#mouse.wheel = 0;
    sources.endFrame();
  }

  /** How far an action is pushed, from 0 to 1. @param {string} name */
  value(name) {
    return this.#action(name).value;
  }

  /** Whether it is held, or was tapped since the last frame. @param {string} name */
  down(name) {
    return this.value(name) >= DOWN || this.pressed(name);
  }

  /** Whether one of its sources went down since the last frame. @param {string} name */
  pressed(name) {
    return this.#action(name).pressed;
  }

  /** Whether it came up since the last frame. @param {string} name */
  released(name) {
    return this.#action(name).released;
  }

  /** Two opposed actions as a number from -1 to 1. @param {string} negative @param {string} positive */
  axis(negative, positive) {
    return this.value(positive) - this.value(negative);
  }

  /**
   * Four actions as a direction whose length is at most 1.
   * @param {string} negativeX @param {string} positiveX @param {string} negativeY @param {string} positiveY
   */
  vector(negativeX, positiveX, negativeY, positiveY) {
    const [x, y] = [this.axis(negativeX, positiveX), this.axis(negativeY, positiveY)];
    const length = Math.max(1, Math.hypot(x, y));
    return { x: x / length, y: y / length };
  }

  /** Makes an element a virtual stick, centred where the finger lands. @param {HTMLElement} element */
  attachStick(element, { radiusPx = 48 } = {}) {
    watchFinger(
      element,
      stickMover(this.#sources, this.stick, radiusPx, this.#deadZone),
      this.#listening.signal,
    );
  }

  /** Makes an element the source `Touch:NAME`. @param {HTMLElement} element @param {string} name */
  attachButton(element, name) {
    watchFinger(
      element,
      (event) => this.#sources.set(`Touch:${name}`, event ? 1 : 0),
      this.#listening.signal,
    );
  }

  /** Stops listening. */
  close() {
    this.#listening.abort();
    this.#endCapture("Escape");
    this.#setFocus(false);
  }

  /** @param {string} name */
  #action(name) {
    const action = this.#actions.get(name);
    if (!action)
      throw new RangeError(
        `There is no action ${name}. There are: ${[...this.#actions.keys()].join(", ")}.`,
      );
    return action;
  }

  /** @param {boolean} hasFocus */
  #setFocus(hasFocus) {
    this.#hasFocus = hasFocus;
    if (hasFocus) return;
    this.#sources.release();
    this.#sources.endFrame();
  }

  /** @param {string} source */
  #endCapture(source) {
    if (!this.#captor) return false;
    this.#captor(source === "Escape" ? null : source);
    this.#captor = null;
    this.#captured = source;
    return true;
  }
}
