import { Malformed } from "../errors.js";
import { unpack } from "../wire/unpack.js";

/**
 * @typedef {object} FieldSchema
 * @property {string} name
 * @property {"int" | "bool" | "enum" | "float" | "angle" | "ref" | "text" | "data" | "list" | "map"} kind
 * @property {any} default
 * @property {number} [low]
 * @property {number} [high]
 * @property {number} [step]
 * @property {number} [bits]
 * @property {string[]} [choices]
 * @property {number} [max_chars]
 * @property {number} [max_bytes]
 * @property {number} [max_items]
 * @property {{name: string | null, fields: FieldSchema[]}} [item]
 * @property {FieldSchema} [key]
 */

const TURN = 2 * Math.PI;
const STEPPED = ["int", "bool", "enum", "float", "angle"];
const PACKED = ["text", "data"];
/** These are read through getters, since what they give depends on which entities are in scope. */
const COMPUTED = ["ref", "list", "map"];

/** One field of the schema: how its values turn into steps and back. */
export class Field {
  /**
   * @param {FieldSchema} schema
   * @param {number} index its place among all the fields of its type
   * @param {number} nodeBit
   */
  constructor(schema, index, nodeBit) {
    this.schema = schema;
    this.index = index;
    this.nodeBit = nodeBit;
    this.name = schema.name;
    this.kind = schema.kind;
    this.isStepped = STEPPED.includes(this.kind);
    this.isPacked = PACKED.includes(this.kind);
    this.isComputed = COMPUTED.includes(this.kind);
    if (!this.isStepped && !this.isPacked && !this.isComputed) {
      throw new Malformed(`the field ${this.name} is of the unknown kind ${this.kind}`);
    }
    this.low = schema.low ?? -Infinity;
    this.high = schema.high ?? Infinity;
    this.choices = schema.choices ?? [];
    this.stepsPerTurn = 2 ** (schema.bits ?? 0);
    this.scale = this.kind === "angle" ? this.stepsPerTurn / TURN : 1 / (schema.step ?? 1);
    this.defaultSteps = this.isStepped ? this.toSteps(schema.default ?? 0) : 0;
    if (!Number.isSafeInteger(this.defaultSteps))
      throw new Malformed(`the field ${this.name} has no valid default`);
    this.defaultValue = this.isPacked ? frozen(schema.default) : this.toValue(this.defaultSteps);
  }

  /** @param {any} value */
  toSteps(value) {
    if (this.kind === "enum") return this.choices.indexOf(value);
    if (this.kind !== "angle") return Math.floor(value * this.scale + 0.5);
    const rest = value % TURN;
    const steps = Math.floor((rest < 0 ? rest + TURN : rest) * this.scale + 0.5);
    return steps * 2 >= this.stepsPerTurn ? steps - this.stepsPerTurn : steps;
  }

  /** @type {(steps: number) => any} */
  toValue(steps) {
    switch (this.kind) {
      case "float":
        return Math.min(Math.max(steps / this.scale, this.low), this.high);
      case "angle":
        return steps / this.scale;
      case "bool":
        return steps !== 0;
      case "enum":
        return this.choices[steps];
      default:
        return steps;
    }
  }

  /** Why a stepped field cannot hold this value even when clamped, or null. @param {unknown} value */
  objection(value) {
    if (this.kind === "enum") {
      return this.choices.some((choice) => choice === value)
        ? null
        : `one of ${this.choices.join(", ")}`;
    }
    if (this.kind === "bool") {
      return typeof value === "boolean" || value === 0 || value === 1 ? null : "true or false";
    }
    return Number.isFinite(value) ? null : "a finite number";
  }

  /** The nearest value that a stepped field can hold, unrounded. @type {(value: any) => any} */
  clamp(value) {
    if (this.kind === "bool") return Boolean(value);
    if (this.kind === "enum") return value;
    return Math.min(Math.max(this.kind === "int" ? Math.trunc(value) : value, this.low), this.high);
  }

  /** The value of a `text` or `data` field. @param {Uint8Array} bytes */
  unpack(bytes) {
    if (!bytes.length) return this.defaultValue;
    const value = unpack(bytes);
    const { max_chars = Infinity, max_bytes = Infinity } = this.schema;
    const fits =
      this.kind === "text"
        ? typeof value === "string" && (value.length <= max_chars || [...value].length <= max_chars)
        : bytes.length <= max_bytes;
    if (!fits) throw new Malformed(`the field ${this.name} cannot hold the value that was sent`);
    return frozen(value);
  }
}

/** Entities share their defaults, so a change in place must not be possible. @type {<T>(value: T) => T} */
function frozen(value) {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  for (const item of value instanceof Map ? value.values() : Object.values(value)) frozen(item);
  return Object.freeze(value);
}
