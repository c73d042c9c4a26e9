/** Prediction with none of the game's code: a step function learned from what the server does. */

import { Model, STILL_M } from "./model.js";

/** @import { Client, Entity, Pose, Step } from "../../index.js" */
/** @import { Input, Plan } from "./bindings.js" */
/** @import { Sample } from "./fitting.js" */
/** @typedef {{dx: number, dy: number}} Move */

const JUDGED_MOVES = 30;
const MISS_SHARE = 0.3; // of a move's length
const MISSES_TO_GIVE_UP = 15;
const MISSES_TO_RESUME = 5;
const REST = { dx: 0, dy: 0 };
const OPEN = { left: -Infinity, right: Infinity, bottom: -Infinity, top: Infinity };

export class Learner {
  #model = new Model();
  #typeName = "";
  #isTrusted = true;
  /** Whether each of the last few moves was mispredicted. @type {boolean[]} */
  #misses = [];
  /** What the entity is pressed against, until it gets past or leaves. */
  #walls = OPEN;
  /** The latest that the server has said. */
  #server = { x: 0, y: 0, number: 0, move: REST };
  /** The latest that a step has done. */
  #stepped = { number: 0, move: REST };
  /** Inputs in order, which tells a replay from a new step. @type {WeakMap<Input, number>} */
  #numbers = new WeakMap();
  #count = 0;
  #client;
  #plan;

  /**
   * @param {Client} client
   * @param {Plan} plan
   */
  constructor(client, plan) {
    this.#client = client;
    this.#plan = plan;
    client.step = plan.steering || plan.aims.length ? this.#step : null;
  }

  get state() {
    if (!this.#client.step) return "off";
    return this.#model.rule ? "learned" : "learning";
  }

  /** Takes the client's `applied` event. @type {(entity: Entity, inputs: Input[], before: Pose, after: Pose) => void} */
  observe(entity, inputs, before, after) {
    const last = inputs[inputs.length - 1];
    if (entity !== this.#client.me || !(this.#plan.steering || this.#plan.aims.length)) return;
    if (entity.typeName !== this.#typeName)
      [this.#typeName, this.#model] = [entity.typeName, new Model()];

    const move = this.#moveBetween(before, after, inputs.length);
    const samples = inputs.map((input) => this.#sample(input, before, this.#server.move));
    this.#server = {
      x: after.x,
      y: after.y,
      number: this.#numbers.get(last) ?? this.#count,
      move: move ?? REST,
    };
    if (this.#stepped.number <= this.#server.number) this.#stepped.move = this.#server.move;
    if (!move) return void (this.#walls = OPEN);

    // Of several inputs only the sum is known, which says nothing of each unless they are alike.
    const [first] = samples;
    if (samples.some(({ x, y, mode }) => x !== first.x || y !== first.y || mode !== first.mode))
      return;
    if (inputs.length > 1 && this.#model.rule?.kept) return;
    const sample = { ...first, ...move, heading: after.heading };
    if (inputs.length === 1) this.#model.learnTurn(sample);
    this.#judge(sample, after);
  }

  /** @type {(sample: Sample, at: Pose) => void} */
  #judge(sample, at) {
    const expected = this.#model.expect(sample);
    const lengthM = Math.max(
      Math.hypot(expected.dx, expected.dy),
      Math.hypot(sample.dx, sample.dy),
    );
    const [stopsX, stopsY] = /** @type {const} */ (["dx", "dy"]).map(
      (axis) =>
        Math.abs(sample[axis]) < STILL_M && Math.abs(expected[axis]) > 0.05 * lengthM + STILL_M,
    );
    const isPushed = Boolean(sample.x || sample.y);
    const offM = Math.hypot(
      stopsX ? 0 : expected.dx - sample.dx,
      stopsY ? 0 : expected.dy - sample.dy,
    );
    const isMiss = offM > MISS_SHARE * lengthM + 1e-3;
    const isBlocked = isPushed && (stopsX || stopsY) && !isMiss;

    const walls = Math.hypot(sample.dx, sample.dy) < STILL_M ? { ...this.#walls } : { ...OPEN };
    if (isBlocked && stopsX) walls[expected.dx > 0 ? "right" : "left"] = at.x;
    if (isBlocked && stopsY) walls[expected.dy > 0 ? "top" : "bottom"] = at.y;
    this.#walls = walls;
    if (!isBlocked) this.#model.learnMove(sample);
    if (lengthM > STILL_M) this.#score(isMiss);
  }

  /** A wrong prediction is worse than a late picture. @param {boolean} isMiss */
  #score(isMiss) {
    this.#misses = [...this.#misses, isMiss].slice(-JUDGED_MOVES);
    const misses = this.#misses.filter(Boolean).length;
    this.#isTrusted = this.#isTrusted ? misses < MISSES_TO_GIVE_UP : misses <= MISSES_TO_RESUME;
    const step = this.#isTrusted ? this.#step : null;
    if (this.#client.step !== step) this.#client.step = step;
  }

  /** @type {Step} */
  #step = (entity, input) => {
    if (entity !== this.#client.me || entity.typeName !== this.#typeName) return;
    const { transform } = entity;
    const number = this.#numbers.get(input) ?? ++this.#count;
    this.#numbers.set(input, number);
    let { move } = this.#stepped;
    if (number <= this.#stepped.number) {
      // A replay begins, from a state of the server's that `observe` has yet to hear of.
      const applied = number - 1 - this.#server.number;
      move =
        applied > 0
          ? (this.#moveBetween(this.#server, transform, applied) ?? REST)
          : this.#server.move;
    }
    const { dx, dy, heading } = this.#model.expect(this.#sample(input, transform, move));
    const { left, right, bottom, top } = this.#walls;
    const { x, y } = transform;
    transform.x = Math.min(
      Math.max(x + dx, x < left ? -Infinity : left),
      x > right ? Infinity : right,
    );
    transform.y = Math.min(
      Math.max(y + dy, y < bottom ? -Infinity : bottom),
      y > top ? Infinity : top,
    );
    transform.heading = heading;
    this.#stepped = { number, move: { dx: transform.x - x, dy: transform.y - y } };
  };

  /** The move for each input, or null for a teleport. @type {(from: {x: number, y: number}, to: Pose, inputs: number) => Move | null} */
  #moveBetween(from, to, inputs) {
    const { schema } = this.#client;
    const type = schema?.types.find((each) => each.name === this.#typeName);
    const [dx, dy] = [(to.x - from.x) / inputs, (to.y - from.y) / inputs];
    return Math.hypot(dx, dy) * (schema?.tick_hz ?? 0) < (type?.teleport_m_s ?? Infinity)
      ? { dx, dy }
      : null;
  }

  /** What is known of an input before it is applied. @type {(input: Input, pose: Pose, last: Move) => Sample} */
  #sample(input, pose, last) {
    const { steering, aims, keys } = this.#plan;
    const [x, y] = steering?.read(input) ?? [0, 0];
    return {
      x,
      y,
      mode: keys.map((key) => input[key.field.name]).join(),
      aims: aims.map((aim) => aim.read(input, pose)),
      headingBefore: pose.heading,
      heading: pose.heading,
      dx: 0,
      dy: 0,
      lastDx: last.dx,
      lastDy: last.dy,
    };
  }
}
