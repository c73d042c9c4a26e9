import { newPose, wrapped } from "./pose.js";

/** @typedef {import("./pose.js").Pose} Pose */

const EASING_MS = 100;
const PARTS = /** @type {const} */ (["x", "y", "z", "heading"]);

/** @type {(from: Pose, to: Pose, part: keyof Pose) => number} */
const change = (from, to, part) =>
  part === "heading" ? wrapped(to[part] - from[part]) : to[part] - from[part];

/** How a predicted entity is drawn: between its last steps, plus what is left of its corrections. */
export class EasedPose {
  /** Its last three steps, oldest first. A frame's time can be just before the latest. */
  #steps;
  #error = newPose();
  #errorAtMs = 0;
  #teleportM;

  /**
   * @param {Pose} pose
   * @param {number} teleportM a longer step or correction is drawn as a jump
   */
  constructor(pose, teleportM) {
    this.#steps = [{ ...pose }, { ...pose }, { ...pose }];
    this.#teleportM = teleportM;
  }

  /** @param {Pose} pose */
  step(pose) {
    if (this.#isJump(pose)) return this.#jump(pose);
    this.#steps.shift();
    this.#steps.push(pose);
  }

  /** Moves the latest step without moving what is drawn now. @type {(pose: Pose, nowMs: number) => void} */
  correct(pose, nowMs) {
    if (this.#isJump(pose)) return this.#jump(pose);
    const left = this.#shareLeft(nowMs);
    this.#errorAtMs = nowMs;
    for (const part of PARTS) {
      const moved = change(this.#steps[2], pose, part);
      this.#error[part] = this.#error[part] * left - moved;
      for (const step of this.#steps) step[part] += moved;
    }
  }

  /** @type {(ticksSinceStep: number, nowMs: number, out: Pose) => Pose} */
  poseAt(ticksSinceStep, nowMs, out) {
    const at = Math.min(Math.max(ticksSinceStep + 1, 0), 2);
    const index = at < 1 ? 0 : 1;
    const from = this.#steps[index];
    const to = this.#steps[index + 1];
    const left = this.#shareLeft(nowMs);
    for (const part of PARTS)
      out[part] = from[part] + change(from, to, part) * (at - index) + this.#error[part] * left;
    out.heading = wrapped(out.heading);
    return out;
  }

  /** @param {number} nowMs */
  #shareLeft(nowMs) {
    return Math.exp(-Math.max(0, nowMs - this.#errorAtMs) / EASING_MS);
  }

  /** @param {Pose} pose */
  #isJump(pose) {
    const { x, y, z } = this.#steps[2];
    return Math.hypot(pose.x - x, pose.y - y, pose.z - z) > this.#teleportM;
  }

  /** @param {Pose} pose */
  #jump(pose) {
    this.#steps = [{ ...pose }, { ...pose }, { ...pose }];
    this.#error = newPose();
  }
}
