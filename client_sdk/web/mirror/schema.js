import { Malformed } from "../errors.js";
import { Container } from "./container.js";
import { Field } from "./field.js";

/** @typedef {import("./field.js").FieldSchema} FieldSchema */
/** @typedef {{name: string, fields: FieldSchema[]}} StructSchema */
/**
 * @typedef {object} NodeSchema
 * @property {string} path
 * @property {"everyone" | "controller" | "shown" | "next_authority" | "server"} audience
 * @property {number | null} rate_hz
 * @property {FieldSchema[]} fields
 * @property {{kind: string, channels: string[]}} [traits]
 */
/** @typedef {{name: string, placed: boolean, teleport_m_s?: number, nodes: NodeSchema[]}} TypeSchema */
/**
 * The game as the server describes it, with the keys of the wire protocol.
 * @typedef {object} Schema
 * @property {[number, number]} size_m
 * @property {number} tick_hz
 * @property {TypeSchema[]} types
 * @property {StructSchema[]} events
 * @property {StructSchema[]} commands
 * @property {StructSchema & {movement: [string, string] | null}} input
 * @property {(StructSchema & {priority: number, channel: string})[]} [tasks]
 */

const ENTITY_MEMBERS = ["id", "typeName", "alive", "controllerId", "authorityId", "epoch"];

/**
 * The property for a name of the game's: underscores are added while it is one of the client's own.
 * @param {string} name
 * @param {string[]} reserved
 * @param {string[]} siblings
 */
export function propertyFor(name, reserved, siblings) {
  if (!reserved.includes(name)) return name;
  do name += "_";
  while (siblings.includes(name));
  return name;
}

export class NodeLayout {
  /**
   * @param {NodeSchema[]} nodes all the nodes of its type
   * @param {number} bit
   * @param {number} firstIndex
   */
  constructor(nodes, bit, firstIndex) {
    const paths = nodes.map((node) => node.path);
    this.schema = nodes[bit];
    this.bit = bit;
    this.path = paths[bit];
    const dot = this.path.lastIndexOf(".");
    this.parentBit = dot < 0 ? -1 : paths.indexOf(this.path.slice(0, dot));
    this.property =
      dot < 0 ? propertyFor(this.path, ENTITY_MEMBERS, paths) : this.path.slice(dot + 1);
    this.fields = this.schema.fields.map(
      (field, at) => new (field.item ? Container : Field)(field, firstIndex + at, bit),
    );
    this.computed = this.fields.filter((field) => field.isComputed);
    /** What a new node is copied from. With no prototype, `__proto__` is a name like any other. */
    this.defaults = Object.create(null);
    for (const field of this.fields) {
      if (!field.isComputed) this.defaults[field.name] = field.defaultValue;
    }
  }
}

/** An entity type, worked out for decoding. */
export class Layout {
  /**
   * @param {TypeSchema} schema
   * @param {number} tickHz
   */
  constructor(schema, tickHz) {
    this.name = schema.name;
    /** @type {NodeLayout[]} */
    this.nodes = [];
    /** @type {Field[]} */
    this.fields = [];
    for (const bit of schema.nodes.keys()) {
      this.nodes.push(new NodeLayout(schema.nodes, bit, this.fields.length));
      this.fields.push(...this.nodes[bit].fields);
    }
    /** @type {Record<string, null>} */
    this.absentRoots = Object.create(null);
    for (const { parentBit, property } of this.nodes.slice(1)) {
      (this.nodes[parentBit]?.defaults ?? this.absentRoots)[property] = null;
    }
    this.defaultSteps = this.fields.map((field) => field.defaultSteps);
    this.roles = this.#pick("$roles", ["authority", "controller", "epoch", "granted"]);
    /** The fields x, y, z and heading, if it is placed. */
    this.pose = schema.placed ? this.#pick("transform", ["x", "y", "z", "heading"]) : null;
    const rateHz = this.pose && this.nodes[this.pose[0].nodeBit].schema.rate_hz;
    this.periodTicks = rateHz ? Math.max(1, roundHalfEven(tickHz / rateHz)) : 1;
    this.teleportMPerTick = (schema.teleport_m_s ?? Infinity) / tickHz;
  }

  /** @type {(path: string, names: string[]) => Field[]} */
  #pick(path, names) {
    const [node, twin] = this.nodes.filter((each) => each.path === path);
    const isAlwaysThere = node?.schema.audience === "everyone" && !twin;
    const fields = isAlwaysThere && (node.bit === 0) === (path === "$roles") ? node.fields : null;
    return names.map((name) => {
      const field = fields?.find((each) => each.name === name);
      if (!field) throw new Malformed(`the type ${this.name} has no ${path}.${name}`);
      return field;
    });
  }
}

/** As the server rounds. @param {number} value */
function roundHalfEven(value) {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}
