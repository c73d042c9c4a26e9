/** The names of everything that can be bound, other than keys. */
const DEVICE_SOURCE =
  /^(Mouse[0-4]|Wheel(Up|Down)|Pad\d+|PadAxis\d+[+-]|Stick(Left|Right|Up|Down)|Touch:.+)$/;
const KEY_CODE = /^(?!Mouse|Wheel|Pad|Stick|Touch)[A-Z][A-Za-z0-9]+$/;

/** @param {unknown} name */
export const isSource = (name) =>
  typeof name === "string" && (DEVICE_SOURCE.test(name) || KEY_CODE.test(name));

/** How far each key, button and half axis is pushed, from 0 to 1. */
export class Sources {
  /** @type {Map<string, number>} */
  #levels = new Map();
  /** The sources that went down since the last frame, so that a tap within one frame counts. @type {Set<string>} */
  #taps = new Set();
  /** Hears of each source that goes down. If it returns true, that is no tap. @type {(source: string) => boolean} */
  intercept = () => false;

  /** @type {(source: string, level: number) => void} */
  set(source, level) {
    const goesDown = level >= 0.5 && (this.#levels.get(source) ?? 0) < 0.5;
    if (level > 0) this.#levels.set(source, level);
    else this.#levels.delete(source);
    if (goesDown && !this.intercept(source)) this.#taps.add(source);
  }

  /**
   * Sets the four directions of a stick, with a round dead zone.
   * @param {string[]} names left, right, up and down
   * @param {number} x
   * @param {number} y downwards
   * @param {number} deadZone
   */
  setStick(names, x, y, deadZone) {
    const length = Math.hypot(x, y);
    const gain = length > deadZone ? (Math.min(length, 1) - deadZone) / (1 - deadZone) / length : 0;
    [-x, x, -y, y].forEach((part, at) => this.set(names[at], part * gain));
  }

  /** @param {string} source */
  level(source) {
    return this.#levels.get(source) ?? (this.#taps.has(source) ? 1 : 0);
  }

  /** @param {string} source */
  wasTapped(source) {
    return this.#taps.has(source);
  }

  /** @param {(source: string) => boolean} [chosen] */
  release(chosen = () => true) {
    for (const source of this.#levels.keys()) if (chosen(source)) this.#levels.delete(source);
  }

  endFrame() {
    this.#taps.clear();
  }
}
