import { pack } from "../wire/pack.js";
import { Container } from "./container.js";

/** @typedef {import("./field.js").Field} Field */
/** @typedef {import("./schema.js").Layout} Layout */
/**
 * An entity in this client's scope. Its nodes are its other properties; an absent one is null.
 * @typedef {{
 *   readonly id: number,
 *   readonly typeName: string,
 *   readonly alive: boolean,
 *   readonly controllerId: number | null,
 *   readonly authorityId: number | null,
 *   readonly epoch: number,
 *   readonly [node: string]: any,
 * }} Entity
 */

const ROW = Symbol("row");
const NO_BYTES = new Uint8Array();
/** One getter for each field, so that the nodes of a type share a shape. @type {WeakMap<Field, () => unknown>} */
const getters = new WeakMap();

/** @type {(entity: unknown) => Row | undefined} */
export const rowOf = (entity) => /** @type {any} */ (entity)?.[ROW];

/** The rows in scope, by id. @extends {Map<number, Row>} */
export class Rows extends Map {
  /** Rises whenever one comes or goes. */
  version = 0;
  /** @type {(id: number) => Entity | null} */
  entityOf = (id) => this.get(id)?.entity ?? null;
}

/** What the server has sent of one entity, and the plain objects that show it. */
export class Row {
  /**
   * @param {number} id
   * @param {Layout} layout
   * @param {Rows} rows where its refs are looked up
   */
  constructor(id, layout, rows) {
    this.id = id;
    this.layout = layout;
    this.rows = rows;
    /** By field's index: its steps, or the id of a ref. */
    this.steps = layout.defaultSteps.slice();
    /** By field's index: text and data as they were sent. @type {Uint8Array[]} */
    this.packed = [];
    /** By field's index: the values of `packed`. @type {unknown[]} */
    this.unpacked = [];
    /** By field's index: containers that are not at their default. @type {(import("./container.js").Contents | null)[]} */
    this.contents = [];
    /** What containers last read as. @type {{contents: unknown, version: number, items: unknown}[]} */
    this.read = [];
    /** Unrounded values, if this client predicts it. @type {Map<Field, unknown> | null} */
    this.exact = null;
    /** How many handles stand for it. */
    this.bindings = 0;
    /** Whether `enter` listeners have heard of it, and `leave` listeners have not. */
    this.isAnnounced = false;
    /** The serial of the latest snapshot that changed it, and the same for each node. */
    this.changedAt = 0;
    this.nodeChangedAt = layout.nodes.map(() => 0);
    /** @type {import("../drawing/track.js").Track | null} */
    this.track = null;
    /** @type {import("../drawing/eased_pose.js").EasedPose | null} */
    this.eased = null;
    /** Whether a step has moved it. Until then, whatever moves it is on the server. */
    this.isSteered = false;

    /** @type {any} */
    this.entity = {
      id,
      typeName: layout.name,
      alive: true,
      controllerId: null,
      authorityId: null,
      epoch: 0,
      ...layout.absentRoots,
    };
    Object.defineProperty(this.entity, ROW, { value: this });
    /** @type {Record<string, any>[]} */
    this.nodes = layout.nodes.map((node) => this.#makeNode(node));
    this.showRoles();
  }

  /** A field's value on the server, as exactly as it is known. @type {(field: Field) => any} */
  value(field) {
    if (field.isPacked) {
      return this.packed[field.index]?.length ? this.unpacked[field.index] : field.defaultValue;
    }
    return this.exact?.get(field) ?? field.toValue(this.steps[field.index]);
  }

  /** A container as users read it: the same object until it changes. @param {Container} field */
  items(field) {
    const contents = this.contents[field.index] ?? field.defaultContents;
    const version = field.hasRefs ? this.rows.version : 0;
    const last = this.read[field.index];
    if (last?.contents === contents && last.version === version) return last.items;
    const items = field.read(contents, this.rows.entityOf);
    this.read[field.index] = { contents, version, items };
    return items;
  }

  /** @param {Field} field */
  show(field) {
    if (!field.isComputed) this.nodes[field.nodeBit][field.name] = this.value(field);
  }

  showAll() {
    for (const field of this.layout.fields) this.show(field);
  }

  /** Whether this client is shown a node. @param {number} bit */
  has(bit) {
    const granted = this.steps[this.layout.roles[3].index];
    const isPublic = this.layout.nodes[bit].schema.audience === "everyone";
    return isPublic || Math.floor(granted / 2 ** bit) % 2 === 1;
  }

  /** Shows who has which role, and the nodes that are therefore present. */
  showRoles() {
    const [authority, controller, epoch] = this.layout.roles.map((f) => this.steps[f.index]);
    this.entity.authorityId = authority || null;
    this.entity.controllerId = controller || null;
    this.entity.epoch = epoch;
    for (const { bit, parentBit, property } of this.layout.nodes) {
      if (bit === 0) continue;
      (this.nodes[parentBit] ?? this.entity)[property] = this.has(bit) ? this.nodes[bit] : null;
    }
  }

  /**
   * Puts every field at its default.
   * @returns {(field: Field) => boolean} whether a field now differs from what it was before
   */
  reset() {
    const { steps } = this;
    const before = this.layout.fields.map((field) => this.#bytes(field));
    this.steps = this.layout.defaultSteps.slice();
    this.packed = [];
    this.contents = [];
    this.showAll();
    return (field) => {
      const [was, is] = [before[field.index], this.#bytes(field)];
      const sameBytes = was.length === is.length && was.every((byte, at) => byte === is[at]);
      return steps[field.index] !== this.steps[field.index] || !sameBytes;
    };
  }

  /** @param {Field} field */
  #bytes(field) {
    if (field instanceof Container)
      return pack(this.contents[field.index] ?? field.defaultContents);
    return this.packed[field.index] ?? NO_BYTES;
  }

  /** @param {import("./schema.js").NodeLayout} layout */
  #makeNode({ defaults, computed }) {
    const node = { ...defaults };
    if (computed.length) Object.defineProperty(node, ROW, { value: this });
    for (const field of computed) {
      Object.defineProperty(node, field.name, { get: getterOf(field), enumerable: true });
    }
    return node;
  }
}

/** @param {Field} field */
function getterOf(field) {
  const getter =
    getters.get(field) ??
    /** @this {any} */
    function () {
      const row = this[ROW];
      return field instanceof Container
        ? row.items(field)
        : row.rows.entityOf(row.steps[field.index]);
    };
  getters.set(field, getter);
  return getter;
}
