import { Field } from "../mirror/field.js";

/** @typedef {{steps: number[], viewTick: number | null}} Sample */

const MAX_TAPS = 4;

/** The latched input, and the presses that wait for a tick. */
export class Controls {
  /** @type {Field[]} */
  #fields = [];
  #name = "";
  /** @type {number[]} */
  #steps = [];
  /** @type {Sample[]} */
  #taps = [];
  /** The buttons that went down in this frame, whose tap still follows the input. @type {number[]} */
  #pressed = [];
  /** What was set before the schema came. @type {Record<string, unknown> | null} */
  #early = {};

  /** Takes a new schema, and keeps what it can of the input. @param {import("../mirror/schema.js").StructSchema} schema */
  start(schema) {
    const before = this.#early ?? this.values(this.#steps);
    this.#name = schema.name;
    this.#fields = schema.fields.map((field, index) => new Field(field, index, 0));
    this.#steps = this.#fields.map((field) => field.defaultSteps);
    for (const [name, value] of Object.entries(before)) {
      try {
        this.#steps = this.#with({ [name]: value });
      } catch (error) {
        if (this.#early)
          console.error("Overworld: an input that was set before joining is not valid.", error);
      }
    }
    this.#early = null;
    this.forgetTaps();
  }

  /** @type {(values: Record<string, unknown>, viewTick: number | null) => void} */
  set(values, viewTick) {
    if (this.#early) return void (this.#early = { ...this.#early, ...values });
    const steps = this.#with(values);
    if (this.#pressed.some((index) => !steps[index])) this.endFrame();
    const pressed = this.#fields
      .filter(({ kind, index }) => kind === "bool" && steps[index] && !this.#steps[index])
      .map(({ index }) => index);
    if (this.#pressed.length) this.#taps.pop();
    this.#pressed.push(...pressed);
    if (this.#pressed.length) this.#taps.push({ steps, viewTick });
    if (this.#taps.length > MAX_TAPS) this.#taps.shift();
    this.#steps = steps;
  }

  endFrame() {
    this.#pressed = [];
  }

  forgetTaps() {
    this.#taps = [];
    this.endFrame();
  }

  /** Whether the next input would differ from one that was sent. @param {number[]} steps */
  differsFrom(steps) {
    return this.#taps.length > 0 || this.#steps.some((value, at) => value !== steps[at]);
  }

  /** The input for one tick. @type {(viewTick: number | null) => Sample} */
  take(viewTick) {
    this.endFrame();
    return this.#taps.shift() ?? { steps: this.#steps, viewTick };
  }

  /** An input as the server reads it. @type {(steps: number[]) => Record<string, any>} */
  values(steps) {
    return Object.freeze(
      Object.fromEntries(this.#fields.map((f) => [f.name, f.toValue(steps[f.index])])),
    );
  }

  /** @param {Record<string, unknown>} values */
  #with(values) {
    const steps = this.#steps.slice();
    for (const [name, value] of Object.entries(values)) {
      const field = this.#fields.find((each) => each.name === name);
      if (!field) {
        const names = this.#fields.map((each) => each.name).join(", ") || "none";
        throw new RangeError(`The game's input has no field ${name}. It has: ${names}.`);
      }
      const wanted = field.objection(value);
      if (wanted)
        throw new TypeError(`${this.#name}.${name} takes ${wanted}, not ${String(value)}.`);
      steps[field.index] = field.toSteps(field.clamp(value));
    }
    return steps;
  }
}
