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
const refGetters = new WeakMap();

/** @type {(entity: unknown) => Row | undefined} */
export const rowOf = (entity) => /** @type {any} */ (entity)?.[ROW];

/** What the server has sent of one entity, and the plain objects that show it. */
export class Row {
  /**
   * @param {number} id
   * @param {Layout} layout
   * @param {Map<number, Row>} rows where its refs are looked up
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

  /** @param {Field} field */
  show(field) {
    if (field.kind !== "ref") this.nodes[field.nodeBit][field.name] = this.value(field);
  }

  showAll() {
    for (const field of this.layout.fields) this.show(field);
  }

  /** Shows who has which role, and the nodes that are therefore present. */
  showRoles() {
    const [authority, controller, epoch, granted] = this.layout.roles.map(
      (f) => this.steps[f.index],
    );
    this.entity.authorityId = authority || null;
    this.entity.controllerId = controller || null;
    this.entity.epoch = epoch;
    for (const { bit, parentBit, property, schema } of this.layout.nodes) {
      if (bit === 0) continue;
      const present = schema.audience === "everyone" || Math.floor(granted / 2 ** bit) % 2 === 1;
      (this.nodes[parentBit] ?? this.entity)[property] = present ? this.nodes[bit] : null;
    }
  }

  /**
   * Puts every field at its default.
   * @returns {(field: Field) => boolean} whether a field now differs from what it was before
   */
  reset() {
    const { steps, packed } = this;
    this.steps = this.layout.defaultSteps.slice();
    this.packed = [];
    this.showAll();
    return ({ index }) => {
      const [was, is] = [packed[index] ?? NO_BYTES, this.packed[index] ?? NO_BYTES];
      const sameBytes = was.length === is.length && was.every((byte, at) => byte === is[at]);
      return steps[index] !== this.steps[index] || !sameBytes;
    };
  }

  /** @param {import("./schema.js").NodeLayout} layout */
  #makeNode({ defaults, refs }) {
    const node = { ...defaults };
    if (refs.length) Object.defineProperty(node, ROW, { value: this });
    for (const field of refs) {
      Object.defineProperty(node, field.name, { get: refGetter(field), enumerable: true });
    }
    return node;
  }
}

/** @param {Field} field */
function refGetter(field) {
  const getter =
    refGetters.get(field) ??
    /** @this {any} */
    function () {
      const row = this[ROW];
      return row.rows.get(row.steps[field.index])?.entity ?? null;
    };
  refGetters.set(field, getter);
  return getter;
}
