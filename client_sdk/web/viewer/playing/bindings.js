/** A default control for each field of a game's input, chosen by its kind and its name. */

/** @import { Schema } from "../../index.js" */
/** @import { FieldSchema } from "../fields.js" */
/** @typedef {Record<string, any>} Input */
/**
 * @typedef {object} Steering The fields that move the player, as a direction from -1 to 1.
 * @property {string[]} names
 * @property {(x: number, y: number) => Input} write
 * @property {(input: Input) => [number, number]} read
 */
/**
 * @typedef {object} Aim
 * @property {string} name
 * @property {(from: Point, to: Point) => Input} write
 * @property {(input: Input, from: Point) => number} read Its direction.
 */
/**
 * @typedef {object} Key Held, it gives its field `value`; with `cycle`, each press gives the next.
 * @property {string} name
 * @property {FieldSchema} field
 * @property {string[]} sources
 * @property {any} [value]
 * @property {any[]} [cycle]
 */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{steering: Steering | null, aims: Aim[], keys: Key[]}} Plan */

export const STEERING_SOURCES = {
  left: ["KeyA", "ArrowLeft", "PadAxis0-", "Pad14", "StickLeft"],
  right: ["KeyD", "ArrowRight", "PadAxis0+", "Pad15", "StickRight"],
  down: ["KeyS", "ArrowDown", "PadAxis1+", "Pad13", "StickDown"],
  up: ["KeyW", "ArrowUp", "PadAxis1-", "Pad12", "StickUp"],
};

const SPARE_KEYS = ["Space", ...[..."EQFRCXZVGTBYUIOPHJKLM"].map((letter) => `Key${letter}`)];
const PAD_BUTTONS = [0, 1, 2, 3, 5, 4, 6].map((n) => `Pad${n}`);
const TRIGGER = /^(fire|shoot|attack)/;
const MOST_CYCLED = 16;
/** @type {[RegExp, string][]} */
const CUSTOMARY = [
  [/^(sprint|run|boost|dash)/, "ShiftLeft"],
  [/^(jump|brake|handbrake)/, "Space"],
  [/^(use|interact)/, "KeyE"],
  [/^reload/, "KeyR"],
  [/^(crouch|sneak)/, "KeyC"],
];
const DIRECTIONS = [
  /^(left|west)$/,
  /^(right|east)$/,
  /^(down|south|back(ward)?)$/,
  /^(up|north|forward)$/,
];
const AXES = [/^(dx|move_x|steer(ing)?|turn)$/, /^(dy|move_y|throttle|thrust)$/];

/** @type {(input: Schema["input"]) => Plan} */
export function planFor(input) {
  const steering = steeringFor(input);
  const left = new Set(input.fields.filter((field) => !steering?.names.includes(field.name)));
  const aims = [...left].flatMap((field) => takeAim(field, left) ?? []);
  return { steering, aims, keys: keysFor([...left], aims.length > 0) };
}

/** @param {FieldSchema} field */
const isNumber = (field) => field.kind === "int" || field.kind === "float";

/** @type {(input: Schema["input"]) => Steering | null} */
function steeringFor({ fields, movement }) {
  const axes = movement
    ? movement.map((name) => fields.find((field) => field.name === name))
    : AXES.map((name) => fields.find((field) => isNumber(field) && name.test(field.name)));
  if (axes[0] && axes[1]) {
    const [across, up] = [axisOf(axes[0]), axisOf(axes[1])];
    return {
      names: [across.name, up.name],
      write: (x, y) => ({ [across.name]: across.write(x), [up.name]: up.write(y) }),
      read: (input) => [across.read(input), up.read(input)],
    };
  }
  const names = DIRECTIONS.flatMap(
    (name) => fields.find((f) => f.kind === "bool" && name.test(f.name))?.name ?? [],
  );
  if (names.length < 4) return null;
  const [west, east, south, north] = names;
  return {
    names,
    write: (x, y) => ({ [west]: x < -0.4, [east]: x > 0.4, [south]: y < -0.4, [north]: y > 0.4 }),
    read: (input) => [input[east] - input[west], input[north] - input[south]],
  };
}

/** A field's range, either side of its default, as -1 to 1. @param {FieldSchema} field */
function axisOf({ name, kind, low = -1, high = 1, default: rest }) {
  /** @param {number} side */
  const reach = (side) => (side > 0 ? high - rest : rest - low);
  return {
    name,
    write: (/** @type {number} */ share) =>
      (kind === "int" ? Math.round : Number)(rest + share * reach(share)),
    read: (/** @type {Input} */ input) => (input[name] - rest) / (reach(input[name] - rest) || 1),
  };
}

/**
 * An Angle aims, and so does a pair such as aim_x and aim_y: as a place, or as a direction if its
 * range is about zero.
 * @type {(field: FieldSchema, left: Set<FieldSchema>) => Aim | null}
 */
function takeAim(field, left) {
  const { name, kind, low = 0, high = 0 } = field;
  if (kind === "angle") {
    left.delete(field);
    return {
      name,
      write: (from, to) => ({ [name]: direction(from, to) }),
      read: (input) => input[name],
    };
  }
  const stem = name.endsWith("_x") && isNumber(field) ? name.slice(0, -2) : null;
  const other = stem && [...left].find((each) => each.name === `${stem}_y` && isNumber(each));
  if (!other) return null;
  left.delete(field);
  left.delete(other);
  const isDirection = low < 0 && high <= 1;
  /** @type {(x: number, y: number) => Input} */
  const pair = (x, y) => ({
    [name]: kind === "int" ? Math.round(x) : x,
    [other.name]: other.kind === "int" ? Math.round(y) : y,
  });
  return {
    name: stem,
    write: (from, to) =>
      isDirection
        ? pair(high * Math.cos(direction(from, to)), high * Math.sin(direction(from, to)))
        : pair(to.x, to.y),
    read: (input, from) =>
      direction(isDirection ? { x: 0, y: 0 } : from, { x: input[name], y: input[other.name] }),
  };
}

/** @type {(from: Point, to: Point) => number} */
const direction = (from, to) => Math.atan2(to.y - from.y, to.x - from.x);

/** @type {(fields: FieldSchema[], hasAim: boolean) => Key[]} */
function keysFor(fields, hasAim) {
  const keys = fields.flatMap(unboundKeys);
  const taken = new Set();
  /** @type {(key: Key | undefined, source: string | undefined) => void} */
  const bind = (key, source) => {
    if (!key || !source || taken.has(source)) return;
    taken.add(source);
    key.sources.push(source);
  };
  for (const key of keys) bind(key, CUSTOMARY.find(([name]) => name.test(key.name))?.[1]);
  const buttons = keys.filter((key) => key.field.kind === "bool" && !key.sources.length);
  const trigger =
    buttons.find((key) => TRIGGER.test(key.name)) ?? (hasAim ? buttons[0] : undefined);
  for (const source of ["Mouse0", "Space", "Pad7"]) bind(trigger, source);
  for (const key of new Set([...buttons, ...keys])) {
    if (!key.sources.length)
      bind(
        key,
        SPARE_KEYS.find((source) => !taken.has(source)),
      );
    bind(
      key,
      PAD_BUTTONS.find((source) => !taken.has(source)),
    );
    bind(key, `Touch:${key.name}`);
  }
  return keys;
}

/** @type {(field: FieldSchema) => Key[]} */
function unboundKeys(field) {
  const { name, kind, low = 0, high = 0, choices, default: rest } = field;
  if (kind === "bool") return [{ name, field, sources: [], value: !rest }];
  if (choices || (kind === "int" && low >= 0 && high - low < MOST_CYCLED)) {
    return [
      {
        name,
        field,
        sources: [],
        cycle: choices ?? Array.from({ length: high - low + 1 }, (_, n) => low + n),
      },
    ];
  }
  const ends = [low, high].filter((end) => end !== rest);
  const sign = (/** @type {number} */ end) => (ends.length < 2 ? "" : end < rest ? " −" : " +");
  return ends.map((value) => ({ name: name + sign(value), field, sources: [], value }));
}
