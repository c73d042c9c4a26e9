/** Reading and wording any field, from the schema alone. */

/** @import { Entity, Schema } from "../index.js" */
/** @typedef {Schema["types"][number]} TypeSchema */
/** @typedef {Schema["input"]["fields"][number]} FieldSchema */

const ENTITY_MEMBERS = ["id", "typeName", "alive", "controllerId", "authorityId", "epoch"];
const MOST_CHARS = 200;

/**
 * A function that gives what is at a path such as "badge.name", or null where a node is absent.
 * @param {string} path
 * @returns {(entity: Entity) => any}
 */
export function reader(path) {
  const names = path.split(".");
  if (ENTITY_MEMBERS.includes(names[0])) names[0] += "_";
  return (entity) => {
    /** @type {any} */
    let found = entity;
    for (const name of names) found = found?.[name];
    return found ?? null;
  };
}

/**
 * The game's own fields of a type, with their paths.
 * @param {TypeSchema} type
 */
export function fieldsOf(type) {
  return type.nodes
    .slice(1)
    .filter((node) => node.audience !== "next_authority")
    .flatMap((node) =>
      node.fields.map((field) => ({ ...field, path: `${node.path}.${field.name}` })),
    );
}

/** A name from the game's code, as people write it. @param {string} name */
export const spoken = (name) => name.replaceAll("_", " ");

/**
 * @param {any} value
 * @param {FieldSchema} [field]
 * @param {number} [mostChars]
 * @returns {string}
 */
export function worded(value, field, mostChars = MOST_CHARS) {
  if (value === null || value === undefined) return "none";
  if (field?.kind === "angle") return `${Math.round((value * 180) / Math.PI)}°`;
  if (field?.kind === "float") {
    return value.toFixed(
      Math.min(6, Math.max(0, Math.ceil(-Math.log10(field.step ?? 0.01) - 1e-9))),
    );
  }
  if (field?.kind === "ref") return `${value.typeName} ${value.id}`;
  if (typeof value === "number") return String(Number(value.toFixed(3)));
  const text = typeof value === "object" ? JSON.stringify(value, plain) : String(value);
  return text.length > mostChars ? `${text.slice(0, mostChars)}…` : text;
}

/** What JSON has no form for. @type {(key: string, value: any) => unknown} */
function plain(_, value) {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Uint8Array) return `${value.length} bytes`;
  if (value?.typeName && value.id) return `${value.typeName} ${value.id}`;
  return typeof value === "bigint" ? String(value) : value;
}
