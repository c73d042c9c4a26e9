import { Malformed } from "../errors.js";
import { Field } from "./field.js";

/** A list's items, or a map's `[key, item]` pairs in order of key, as they were sent. @typedef {any[][]} Contents */

/** A `list` or `map` field: how edits change its contents, and how those read. */
export class Container extends Field {
  /**
   * @param {import("./field.js").FieldSchema} schema
   * @param {number} index
   * @param {number} nodeBit
   */
  constructor(schema, index, nodeBit) {
    super(schema, index, nodeBit);
    const { item, key, max_items: maxItems } = schema;
    if (!item || !maxItems) throw new Malformed(`the container ${this.name} has no items`);
    this.maxItems = maxItems;
    this.isBare = item.name === null;
    this.cells = item.fields.map((cell, at) => new Field(cell, at, nodeBit));
    this.hasRefs = this.cells.some(({ kind }) => kind === "ref");
    this.key = key ? new Field({ ...key, name: "key" }, 0, nodeBit) : null;
    this.defaultContents = this.edited([], schema.default);
  }

  /** @type {(contents: Contents, edits: unknown) => Contents} */
  edited(contents, edits) {
    if (!Array.isArray(edits) || !edits.every(Array.isArray))
      throw this.#fault("an edit of another form");
    const result = this.key
      ? this.#editedMap(this.key, contents, edits)
      : this.#editedList(contents, edits);
    if (result.length > this.maxItems) throw this.#fault(`over ${this.maxItems} items`);
    return result;
  }

  /**
   * What a user reads: an array, or a `Map`.
   * @param {Contents} contents
   * @param {(id: number) => unknown} entityOf
   */
  read(contents, entityOf) {
    /** @type {(field: Field, cell: any) => unknown} */
    const value = (field, cell) => {
      if (field.kind === "ref") return entityOf(cell);
      return field.isStepped
        ? field.toValue(cell)
        : field.kind === "data"
          ? field.unpack(cell)
          : cell;
    };
    /** @param {any[]} cells */
    const item = (cells) =>
      this.isBare
        ? value(this.cells[0], cells[0])
        : Object.freeze(
            Object.fromEntries(this.cells.map((f) => [f.name, value(f, cells[f.index])])),
          );
    const { key } = this;
    if (!key) return Object.freeze(contents.map(item));
    return new Map(contents.map(([cell, cells]) => [value(key, cell), item(cells)]));
  }

  /** @type {(contents: Contents, edits: any[][]) => Contents} */
  #editedList(contents, edits) {
    /** @type {Contents} */
    const result = [];
    let used = 0;
    for (const [position, count, ...items] of edits) {
      const kept = position - result.length;
      if (![position, kept, count].every(isCount) || used + kept + count > contents.length) {
        throw this.#fault("an edit that is out of order or past the end");
      }
      for (const item of contents.slice(used, used + kept)) result.push(item);
      for (const item of items) result.push(this.#checked(item));
      used += kept + count;
    }
    return result.concat(contents.slice(used));
  }

  /** @type {(keyField: Field, contents: Contents, edits: any[][]) => Contents} */
  #editedMap(keyField, contents, edits) {
    const items = new Map(/** @type {[any, any[]][]} */ (contents));
    for (const edit of edits) {
      const [key, item] = edit;
      if (edit.length > 2 || !holds(keyField, key)) throw this.#fault("a wrong key");
      if (edit.length === 2) items.set(key, this.#checked(item));
      else if (!items.delete(key)) throw this.#fault("the removal of a key that it lacks");
    }
    return [...items].sort(([a], [b]) => (keyField.isStepped ? a - b : compareUtf8(a, b)));
  }

  /** @param {unknown} item */
  #checked(item) {
    const isWhole = Array.isArray(item) && item.length === this.cells.length;
    if (isWhole && this.cells.every((field) => holds(field, item[field.index]))) return item;
    throw this.#fault("an item that it cannot hold");
  }

  /** @param {string} what */
  #fault(what) {
    return new Malformed(`the ${this.kind} ${this.name} was sent ${what}`);
  }
}

/** @param {any} value */
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;

/** @type {(field: Field, cell: any) => boolean} */
function holds(field, cell) {
  const { kind, schema } = field;
  if (kind === "text")
    return typeof cell === "string" && [...cell].length <= (schema.max_chars ?? 0);
  if (kind === "data") return cell instanceof Uint8Array && field.unpack(cell) !== undefined;
  if (kind === "ref") return isCount(cell);
  if (kind === "enum") return isCount(cell) && cell < field.choices.length;
  return Number.isSafeInteger(cell) && field.toSteps(field.clamp(field.toValue(cell))) === cell;
}

/** JavaScript's own order is that of UTF-16, which differs past U+FFFF. @type {(a: string, b: string) => number} */
function compareUtf8(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
