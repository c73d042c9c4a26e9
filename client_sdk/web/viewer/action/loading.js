/** Which games need the rest of this folder. Only they load it. */

/** @import { Schema } from "../../index.js" */
/** @import { TypeSchema } from "../fields.js" */

/** A kit's node is known by its fields, since a game names it as it likes. */
const FIELDS = {
  health: ["points", "full", "armour", "is_dead"],
  character: ["stance", "sprint_m_s", "down_s"],
  rider: ["vehicle", "seat"],
  chassis: ["model", "paint", "seats"],
  belt: ["carried", "is_reloading"],
  wanted: ["level", "is_seen"],
  guide: ["text", "blips", "route"],
  uniform: ["service", "unit", "color"],
  visitor: ["doing"],
  appearance: ["species", "length_m", "width_m"],
  purse: ["cash"],
};

/** @typedef {keyof typeof FIELDS | "arms"} Kind */

/** @type {Kind[]} */
const CALLS_FOR_IT = ["health", "chassis", "belt", "wanted", "guide"];

/** Where a type has each of those nodes. @param {TypeSchema} type @returns {Partial<Record<Kind, string>>} */
export function pathsIn({ nodes }) {
  const paths = Object.fromEntries(
    Object.entries(FIELDS).flatMap(([kind, wanted]) => {
      const node = nodes.find(({ fields }) =>
        wanted.every((name) => fields.some((field) => field.name === name)),
      );
      return node ? [[kind, node.path]] : [];
    }),
  );
  return paths.belt ? { ...paths, arms: paths.belt.replace(/\.belt$/, "") } : paths;
}

/** @param {Schema} schema */
export const hasAction = ({ types }) =>
  types.map(pathsIn).some((paths) => CALLS_FOR_IT.some((kind) => paths[kind]));
