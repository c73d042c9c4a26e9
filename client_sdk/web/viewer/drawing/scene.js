/** What is on the screen in this frame, sorted into batches of one shape and colour. */

import { Style } from "./style.js";

/** @import { Client, Entity } from "../../index.js" */
/** @import { Camera } from "../camera.js" */
/** @typedef {import("./shapes.js").Outline & {entity: Entity, style: Style, color: string, alpha: number}} Sprite */
/** @typedef {{style: Style, color: string, sprites: Sprite[]}} Batch */

const LEAST_RADIUS_PX = 2;
const LEAST_PLAYER_RADIUS_PX = 7;
const LABEL_REACH_PX = 40;
const PICK_REACH_PX = 14;

export class Scene {
  /** By type's name. @type {Map<string, Style>} */
  styles = new Map();
  /** In the order of drawing. @type {Batch[]} */
  batches = [];
  /** @type {Sprite | null} */
  own = null;
  /** @type {Entity | null} */
  selected = null;
  count = 0;
  /** What kits add, in the order of drawing. @type {import("./layer.js").Layer[]} */
  layers = [];
  /** The land, once its manifest has come. @type {import("../../terrain/index.js").Ground | null} */
  ground = null;
  /** The canvas is veiled until the first land is drawn, and at most until this time. */
  veiledUntilMs = 0;
  /** The props on it. @type {import("../outdoors/dummies.js").Dummies | null} */
  props = null;
  /** Reused from frame to frame, so that the collector has little to do. @type {Sprite[]} */
  #pool = [];
  #pose = { x: 0, y: 0, z: 0, heading: 0 };
  #client;
  #camera;

  /**
   * @param {Client} client
   * @param {Camera} camera
   */
  constructor(client, camera) {
    this.#client = client;
    this.#camera = camera;
  }

  /** Call it on each welcome, since a restarted server may have another schema. */
  restyle() {
    const { schema, looks } = this.#client;
    const types = (schema?.types ?? []).filter((type) => !type.name.startsWith("$"));
    const lookOf = (/** @type {string} */ name) => (Object.hasOwn(looks, name) ? looks[name] : {});
    this.styles = new Map(
      types.map((type, n) => [type.name, new Style(type, lookOf(type.name), n)]),
    );
    this.selected = null;
  }

  get isVeiled() {
    return performance.now() < this.veiledUntilMs;
  }

  get placedStyles() {
    return [...this.styles.values()].filter((style) => style.type.placed);
  }

  /** The player's own entity, if it has a place. */
  get avatar() {
    const { me } = this.#client;
    return me && this.isPlaced(me) ? me : null;
  }

  /** @param {Entity} entity */
  isPlaced(entity) {
    return Boolean(this.styles.get(entity.typeName)?.type.placed);
  }

  /** @param {Entity} entity */
  title(entity) {
    return this.styles.get(entity.typeName)?.title(entity) ?? entity.typeName;
  }

  collect() {
    const { me, world } = this.#client;
    this.batches = [];
    this.count = 0;
    this.own = null;
    for (const style of this.placedStyles) {
      /** @type {Map<string, Batch>} */
      const byColor = new Map();
      for (const entity of world.all(style.type.name)) {
        const sprite = this.#place(entity, style);
        if (!sprite) continue;
        if (entity === me) this.own = sprite;
        const batch = byColor.get(sprite.color);
        if (batch) batch.sprites.push(sprite);
        else byColor.set(sprite.color, { style, color: sprite.color, sprites: [sprite] });
      }
      this.batches.push(...byColor.values());
    }
    this.batches.sort((a, b) => depthOf(b) - depthOf(a));
  }

  /** The entity nearest to a point of the screen, if one is close. @type {(xPx: number, yPx: number) => Entity | null} */
  pick(xPx, yPx) {
    let [found, leastPx] = [/** @type {Entity | null} */ (null), Infinity];
    for (const { entity, x, y, heading, alongPx, acrossPx } of this.batches.flatMap(
      (batch) => batch.sprites,
    )) {
      const [dx, dy, cos, sin] = [xPx - x, y - yPx, Math.cos(heading), Math.sin(heading)];
      const outPx = Math.max(
        Math.abs(dx * cos + dy * sin) - alongPx,
        Math.abs(dy * cos - dx * sin) - acrossPx,
      );
      const apartPx = Math.hypot(dx, dy);
      if (outPx <= PICK_REACH_PX && apartPx < leastPx) [found, leastPx] = [entity, apartPx];
    }
    return found;
  }

  /** @type {(entity: Entity, style: Style) => Sprite | null} */
  #place(entity, style) {
    const camera = this.#camera;
    const pose = this.#client.drawn(entity, this.#pose);
    const leastPx = entity.controllerId ? LEAST_PLAYER_RADIUS_PX : LEAST_RADIUS_PX;
    const alongPx = Math.max((style.lengthM(entity) * camera.pxPerM) / 2, leastPx);
    const acrossPx = Math.max((style.widthM(entity) * camera.pxPerM) / 2, leastPx);
    const x = camera.screenX(pose.x);
    const y = camera.screenY(pose.y);
    const reachPx = alongPx + acrossPx + (style.label ? LABEL_REACH_PX : 0);
    if (
      x < -reachPx ||
      y < -reachPx ||
      x > camera.widthPx + reachPx ||
      y > camera.heightPx + reachPx
    )
      return null;

    const color = style.colorOf(entity);
    const sprite = (this.#pool[this.count++] ??= {
      entity,
      style,
      color,
      alpha: 0.5,
      x,
      y,
      heading: 0.5,
      alongPx,
      acrossPx,
    });
    sprite.entity = entity;
    sprite.style = style;
    sprite.color = color;
    sprite.alpha = this.#opacityOf(entity, style, pose);
    sprite.x = x;
    sprite.y = y;
    sprite.heading = pose.heading;
    sprite.alongPx = alongPx;
    sprite.acrossPx = acrossPx;
    return sprite;
  }

  /** @type {(entity: Entity, style: Style, pose: import("../../index.js").Pose) => number} */
  #opacityOf(entity, style, pose) {
    const own = style.opacity?.(entity) ?? 1;
    let share = Number.isNaN(own) ? 1 : own;
    for (const layer of this.layers) share *= layer.opacity?.(entity, pose) ?? 1;
    return share;
  }
}

/** Players go on top, and large things under small ones. @param {Batch} batch */
function depthOf({ sprites: [first] }) {
  return first.entity.controllerId ? 0 : first.alongPx * first.acrossPx;
}
