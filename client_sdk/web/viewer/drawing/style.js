/** How each type is drawn: its look, with guesses for whatever that leaves out. */

import { fieldsOf, reader, worded } from "../fields.js";
import { distinctColor } from "../palette.js";

/** @import { Entity } from "../../index.js" */
/** @import { Sprite } from "./scene.js" */
/** @import { TypeSchema } from "../fields.js" */

const MOST_VALUE_COLORS = 36;
const MOST_LABEL_CHARS = 32;
const NAME_FIELD = /^(name|nick(name)?|title|label)$/;
const HEALTH_FIELD = /^(health|hp)$/;

/** The same on every player's screen. @param {any} value */
function hashed(value) {
  if (typeof value !== "string") return Math.abs(Number(value?.id ?? value));
  return [...value].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 65521, 0);
}

/**
 * Reads a field as a share of its range: from 0 to 1, or NaN.
 * @param {{path: string, low?: number, high?: number} | undefined} field
 * @returns {((entity: Entity) => number) | undefined}
 */
function shareOf(field) {
  if (!field) return undefined;
  const { low = 0, high = 1 } = field;
  const read = reader(field.path);
  return (entity) => ((read(entity) ?? NaN) - low) / (high - low);
}

export class Style {
  /** A kit's picture in place of the shape. False if it leaves this one to the shape. @type {((context: CanvasRenderingContext2D, sprite: Sprite) => boolean) | undefined} */
  paint;
  /** Whether one that is not selected has its label just now. @type {((sprite: Sprite) => boolean) | undefined} */
  isLabelled;

  /**
   * @param {TypeSchema} type
   * @param {Record<string, any>} look
   * @param {number} index Its place among the types, which chooses its colour.
   */
  constructor(type, look, index) {
    const fields = fieldsOf(type);
    /** @param {string | undefined} path */
    const named = (path) => fields.find((field) => field.path === path);
    this.type = type;
    /** @type {string} */
    this.shape = look.shape ?? "circle";
    /** @type {string} */
    this.color = look.color ?? distinctColor(index);

    const sides = [look.size_m ?? 1]
      .flat()
      .map((side) => (typeof side === "string" ? reader(side) : () => side));
    /** @type {(entity: Entity) => number} */
    this.lengthM = sides[0];
    /** @type {(entity: Entity) => number} */
    this.widthM = sides[1] ?? sides[0];

    const texts = fields.filter((field) => field.kind === "text");
    const label =
      named(look.label) ?? texts.find((field) => NAME_FIELD.test(field.name)) ?? texts[0];
    const readLabel = label && reader(label.path);
    /** @type {((entity: Entity) => string) | undefined} */
    this.label =
      readLabel &&
      ((entity) =>
        shortened(worded(readLabel(entity) ?? "", readLabel(entity) === null ? undefined : label)));

    const bar =
      named(look.bar) ??
      fields.find((field) => field.high !== undefined && HEALTH_FIELD.test(field.name));
    this.share = shareOf(bar);
    this.opacity = shareOf(named(look.opacity));

    const colorBy = named(look.color_by);
    const readColorBy = colorBy && reader(colorBy.path);
    const readOwnColor = look.color_from && reader(look.color_from);
    const chosen = new Map(look.colors);
    /** @type {(entity: Entity) => string} */
    this.colorOf = (entity) => {
      const own = readOwnColor?.(entity);
      if (own) return own;
      const value = readColorBy?.(entity) ?? null;
      if (value === null) return this.color;
      if (chosen.size && (chosen.has(value) || look.color)) return chosen.get(value) ?? this.color;
      return distinctColor((colorBy?.choices?.indexOf(value) ?? hashed(value)) % MOST_VALUE_COLORS);
    };
  }

  /** What to call an entity in a panel. @param {Entity} entity */
  title(entity) {
    return this.label?.(entity) || `${entity.typeName} ${entity.id}`;
  }
}

/** @param {string} text */
function shortened(text) {
  return text.length > MOST_LABEL_CHARS
    ? `${[...text].slice(0, MOST_LABEL_CHARS).join("")}…`
    : text;
}
