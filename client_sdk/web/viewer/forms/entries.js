/** A control for a field of any kind, from the schema alone. */

import { element, setText } from "../dom.js";
import { spoken } from "../fields.js";

/** @import { Entity } from "../../index.js" */
/** @import { FieldSchema } from "../fields.js" */
/** What a `ref` can name. @typedef {{entities: (first: Entity | null) => Entity[], title: (entity: Entity) => string}} Scope */
/**
 * @typedef {object} Entry
 * @property {HTMLInputElement | HTMLSelectElement} control
 * @property {() => unknown} read throws, with words for the player, if the text is no value
 * @property {(value: any) => void} write
 * @property {() => void} [update]
 */

const DEGREES_PER_RADIAN = 180 / Math.PI;

/** @param {Partial<HTMLInputElement>} properties */
export function input(properties) {
  return Object.assign(element("input", ""), { autocomplete: "off" }, properties);
}

/** @type {(name: string, control: HTMLElement) => HTMLElement} */
export function labelled(name, control) {
  control.ariaLabel = name;
  return element("label", "ow-entry", element("span", "", name), control);
}

/** @type {(field: FieldSchema, scope?: Scope) => Entry} */
export function entryFor(field, scope) {
  const entry = make(field, scope);
  if (field.kind !== "ref") entry.write(field.default);
  return entry;
}

/** @type {(field: FieldSchema, scope?: Scope) => Entry} */
function make(field, scope) {
  switch (field.kind) {
    case "bool": {
      const control = input({ type: "checkbox" });
      return { control, read: () => control.checked, write: (on) => (control.checked = on) };
    }
    case "enum": {
      const options = (field.choices ?? []).map((choice) => new Option(spoken(choice), choice));
      const control = element("select", "", ...options);
      return { control, read: () => control.value, write: (choice) => (control.value = choice) };
    }
    case "text": {
      const control = input({ type: "text" });
      return { control, read: () => control.value, write: (text) => (control.value = text) };
    }
    case "ref":
      return refEntry(scope);
    case "data":
      return dataEntry(field);
    default:
      return numberEntry(field);
  }
}

/** @type {(field: FieldSchema) => Entry} */
function numberEntry({ kind, low, high }) {
  const control = input({ type: "number", required: true, step: kind === "int" ? "1" : "any" });
  if (Number.isFinite(low)) control.min = String(low);
  if (Number.isFinite(high)) control.max = String(high);
  const scale = kind === "angle" ? DEGREES_PER_RADIAN : 1;
  return {
    control,
    read: () => control.valueAsNumber / scale,
    write: (value) => (control.value = String(value * scale)),
  };
}

/** @type {(field: FieldSchema) => Entry} */
function dataEntry({ name }) {
  const control = input({ type: "text", placeholder: "JSON", spellcheck: false });
  return {
    control,
    read() {
      try {
        return control.value.trim() ? JSON.parse(control.value) : undefined;
      } catch {
        throw new Error(`${name} takes JSON, such as [1, 2] or "words".`);
      }
    },
    // Left empty, it takes the default, which JSON may have no form for.
    write: () => (control.value = ""),
  };
}

/** @type {(scope?: Scope) => Entry} */
function refEntry(scope) {
  const control = element("select", "", new Option("none", ""));
  /** @type {Entity | null} */
  let chosen = null;
  /** @type {Entity[]} */
  let offered = [];
  function update() {
    // A list that changed while it was open would move under the pointer.
    if (!scope || control === document.activeElement) return;
    if (!chosen?.alive) chosen = null;
    offered = scope.entities(chosen);
    control.length = offered.length + 1;
    offered.forEach((entity, at) => setText(control.options[at + 1], scope.title(entity)));
    control.selectedIndex = chosen ? offered.indexOf(chosen) + 1 : 0;
  }
  control.addEventListener("change", () => (chosen = offered[control.selectedIndex - 1] ?? null));
  return { control, update, read: () => chosen, write: (entity) => ((chosen = entity), update()) };
}
