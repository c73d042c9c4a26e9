import { element } from "../dom.js";
import { spoken } from "../fields.js";
import { entryFor, labelled } from "./entries.js";

/** @import { FieldSchema } from "../fields.js" */

/** The controls for the fields of a command, or for a room's options. */
export class Fieldset {
  /**
   * @param {FieldSchema[]} fields
   * @param {import("./entries.js").Scope} [scope]
   */
  constructor(fields, scope) {
    this.entries = fields.map((field) => ({ field, ...entryFor(field, scope) }));
    this.elements = this.entries.map(({ field, control }) =>
      labelled(spoken(field.name) + (field.kind === "angle" ? " (°)" : ""), control),
    );
  }

  /** @returns {Record<string, any>} */
  read() {
    return Object.fromEntries(this.entries.map(({ field, read }) => [field.name, read()]));
  }

  update() {
    for (const { update } of this.entries) update?.();
  }
}

/**
 * A form that sends nothing to a server. Escape gives the keys back to the game.
 * @param {string} name
 * @param {() => void} onSubmit
 * @param {...Node} children
 */
export function form(name, onSubmit, ...children) {
  const made = element("form", "ow-form", ...children);
  made.ariaLabel = name;
  made.addEventListener("submit", (event) => (event.preventDefault(), onSubmit()));
  made.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && target instanceof HTMLElement) target.blur();
  });
  return made;
}
