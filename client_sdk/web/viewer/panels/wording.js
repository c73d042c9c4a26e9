import { distinctColor } from "../palette.js";
import { spoken, worded } from "../fields.js";

/** @import { Chip, Row } from "../dom.js" */
/** @import { Scene } from "../drawing/scene.js" */
/** @import { FieldSchema } from "../fields.js" */

const MOST_CHIPS = 100;
const MOST_TEXT_CHARS = 1000;

/** Fields as people read them: an entity by its label, and a list or a map as a row of chips. */
export class Wording {
  /** What a press on an item with these fields does. @type {(fields: FieldSchema[]) => ((item: any) => void) | undefined} */
  pressFor = () => undefined;
  #scene;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
  }

  /** @type {(value: any, field: FieldSchema) => string} */
  value(value, field) {
    if (field.kind === "ref" && value) return this.#scene.title(value);
    return worded(value, field, field.kind === "text" ? MOST_TEXT_CHARS : undefined);
  }

  /** @type {(name: string, value: any, field: FieldSchema) => Row} */
  row(name, value, field) {
    const { item: shape, key: keyField } = field;
    if (!shape) return { name, value: this.value(value, field) };
    const press = shape.name === null ? undefined : this.pressFor(shape.fields);
    const tinted = shape.fields.findLast(({ kind }) => kind === "enum");
    /** @type {Chip[]} */
    const chips = [];
    for (const [key, item] of value.entries()) {
      if (chips.length === MOST_CHIPS) break;
      const cells = shape.name === null ? { [shape.fields[0].name]: item } : item;
      const words = shape.fields.map((cell) =>
        this.#cell(cells[cell.name], cell, shape.fields.length),
      );
      chips.push({
        text: (keyField ? `${worded(key, keyField)}: ` : "") + (words.join(" ") || '""'),
        color: tinted?.choices && distinctColor(tinted.choices.indexOf(cells[tinted.name])),
        onPress: press && (() => press(item)),
      });
    }
    const more = (value.size ?? value.length) - chips.length;
    if (more) chips.push({ text: `and ${more} more` });
    return { name, value: chips.length ? "" : "empty", chips };
  }

  /** Beside other fields, a number or a flag means nothing without its name. @type {(value: any, field: FieldSchema, fieldCount: number) => string} */
  #cell(value, field, fieldCount) {
    const speaksForItself = fieldCount === 1 || ["enum", "text"].includes(field.kind);
    return (speaksForItself ? "" : `${spoken(field.name)} `) + this.value(value, field);
  }
}
