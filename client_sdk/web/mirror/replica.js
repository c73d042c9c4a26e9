import { Malformed } from "../errors.js";
import { unpack } from "../wire/unpack.js";
import { Container } from "./container.js";
import { Row, Rows } from "./entity.js";

/** @typedef {import("./field.js").Field} Field */
/** @typedef {import("./schema.js").Layout} Layout */
/** @typedef {import("../wire/reader.js").Reader} Reader */

const [UPDATE, MOVE, ENTER] = [0, 1, 2];
const MAX_HANDLES = 2 ** 22;

/** @param {number} bits */
const unzigzag = (bits) => (bits >> 1) ^ -(bits & 1);

/** Applies the records of snapshots to rows. */
export class Replica {
  /** @type {Layout[]} */
  layouts = [];
  rows = new Rows();
  /** @type {Map<string, Set<import("./entity.js").Entity>>} */
  byType = new Map();
  /** Counts the snapshots that were applied. */
  serial = 0;
  /** What the latest snapshot did. Those that left are held until `forgetLeft`. @type {Row[]} */
  entered = [];
  /** @type {Row[]} */
  changed = [];
  /** @type {Row[]} */
  left = [];
  /** @type {(Row | undefined)[]} */
  #handles = [];

  /** @param {Layout[]} layouts */
  start(layouts) {
    this.layouts = layouts;
    this.byType = new Map(layouts.map((layout) => [layout.name, new Set()]));
  }

  /** Sets every entity aside, for a resync. */
  unbindAll() {
    this.#handles = [];
    for (const row of this.rows.values()) row.bindings = 0;
  }

  /** Counts as gone the entities that were set aside and have not entered again. */
  prune() {
    this.left = [...this.rows.values()].filter((row) => !row.bindings);
  }

  forgetLeft() {
    for (const row of this.left) {
      row.entity.alive = false;
      this.rows.delete(row.id);
      this.rows.version++;
      this.byType.get(row.layout.name)?.delete(row.entity);
    }
    this.left = [];
  }

  /** @param {Reader} reader the records of one snapshot */
  apply(reader) {
    this.serial++;
    this.entered = [];
    this.changed = [];
    const bound = [];
    for (let handle = -1; reader.left;) {
      if (reader.bytes[reader.at] & 1) {
        const bits = reader.u16();
        handle += ((bits >> 1) & 31) + 1;
        this.#move(this.#at(handle), unzigzag((bits >> 6) & 31), unzigzag(bits >> 11));
        continue;
      }
      const head = reader.varint();
      const op = (head % 8) / 2;
      handle += Math.floor(head / 8) + 1;
      if (op === UPDATE) this.#update(this.#at(handle), reader);
      else if (op === MOVE) this.#move(this.#at(handle), reader.signed(), reader.signed());
      else if (op === ENTER) bound.push(this.#enter(handle, reader));
      else this.#leave(handle);
    }
    const twice = bound.find((row) => row.bindings > 1);
    if (twice) throw new Malformed(`entity ${twice.id} entered while it was in scope`);
    this.left = [...new Set(this.left)].filter((row) => !row.bindings);
  }

  /** @param {Reader} reader the exact values of one snapshot, whose records have been applied */
  applyExact(reader) {
    while (reader.left) {
      const id = reader.varint();
      const row = this.rows.get(id);
      if (!row) throw new Malformed(`exact values came for entity ${id}, which is not in scope`);
      row.exact = new Map();
      for (let nodeBit; (nodeBit = reader.varint());) {
        const field = row.layout.nodes[nodeBit]?.fields[reader.varint()];
        if (!field?.isStepped) throw new Malformed(`${row.layout.name} has no such exact field`);
        const isReal = field.kind === "float" || field.kind === "angle";
        row.exact.set(field, isReal ? reader.f64() : field.toValue(reader.signed()));
      }
      row.showAll();
    }
  }

  /** @param {number} handle */
  #at(handle) {
    const row = this.#handles[handle];
    if (!row) throw new Malformed(`a record names the unbound handle ${handle}`);
    return row;
  }

  /** @type {(row: Row, nodeBit: number) => void} */
  #touch(row, nodeBit) {
    row.nodeChangedAt[nodeBit] = this.serial;
    if (row.changedAt !== this.serial) this.changed.push(row);
    row.changedAt = this.serial;
  }

  /** @type {(row: Row, dx: number, dy: number) => void} */
  #move(row, dx, dy) {
    const { pose, name } = row.layout;
    if (!pose) throw new Malformed(`a move came for ${name}, which is not placed`);
    const x = pose[0];
    const y = pose[1];
    row.steps[x.index] += dx;
    row.steps[y.index] += dy;
    const transform = row.nodes[x.nodeBit];
    transform.x = row.value(x);
    transform.y = row.value(y);
    this.#touch(row, x.nodeBit);
  }

  /** @type {(row: Row, reader: Reader, quietly?: boolean) => void} */
  #update(row, reader, quietly = false) {
    const { nodes, name } = row.layout;
    for (let mask = reader.varint(), bit = 0; mask; mask = Math.floor(mask / 2), bit++) {
      if (mask % 2 === 0) continue;
      const node = nodes[bit];
      if (!node || node.schema.audience === "server")
        throw new Malformed(`${name} has no node ${bit} to send`);
      for (let fields = reader.varint(), at = 0; fields; fields = Math.floor(fields / 2), at++) {
        if (fields % 2 === 0) continue;
        if (at >= node.fields.length)
          throw new Malformed(`${name}.${node.path} has no field ${at}`);
        readField(row, node.fields[at], reader);
      }
      if (bit === 0) row.showRoles();
      if (!quietly) this.#touch(row, bit);
    }
  }

  /** @type {(handle: number, reader: Reader) => Row} */
  #enter(handle, reader) {
    if (handle >= MAX_HANDLES || this.#handles[handle])
      throw new Malformed(`the handle ${handle} is not free`);
    const id = reader.varint();
    const layout = this.layouts[reader.varint()];
    if (!id || !Number.isSafeInteger(id)) throw new Malformed(`${id} is not an entity's id`);
    let row = this.rows.get(id);
    if (!layout || (row && row.layout !== layout))
      throw new Malformed(`entity ${id} has a wrong type`);
    if (row) {
      const differs = row.reset();
      this.#update(row, reader, true);
      row.showRoles();
      for (const field of layout.fields) if (differs(field)) this.#touch(row, field.nodeBit);
    } else {
      row = new Row(id, layout, this.rows);
      this.#update(row, reader, true);
      this.rows.set(id, row);
      this.rows.version++;
      this.byType.get(layout.name)?.add(row.entity);
      this.entered.push(row);
    }
    row.bindings++;
    return (this.#handles[handle] = row);
  }

  /** @param {number} handle */
  #leave(handle) {
    const row = this.#at(handle);
    this.#handles[handle] = undefined;
    row.bindings--;
    this.left.push(row);
  }
}

/** @type {(row: Row, field: Field, reader: Reader) => void} */
function readField(row, field, reader) {
  if (field.isStepped) {
    row.steps[field.index] += reader.signed();
  } else if (field.isPacked) {
    const bytes = new Uint8Array(reader.take(reader.varint()));
    row.unpacked[field.index] = field.unpack(bytes);
    row.packed[field.index] = bytes;
  } else if (field instanceof Container) {
    const bytes = reader.take(reader.varint());
    const held = row.contents[field.index] ?? field.defaultContents;
    row.contents[field.index] = bytes.length ? field.edited(held, unpack(bytes)) : null;
  } else {
    row.steps[field.index] = reader.varint();
  }
  row.show(field);
}
