/** Painting props. One looks the same as a dummy and as an entity, so nobody sees it change. */

import { TILE_M } from "../../terrain/tile.js";
import { artFor } from "./prop_art.js";
import { drawOnTile, picture, scatter, tilesSeen } from "./tiling.js";

/** @import { Entity } from "../../index.js" */
/** @import { Ground } from "../../terrain/index.js" */
/** @import { Dummies, Dummy } from "./dummies.js" */

const EACH_FROM_PX_PER_M = 3; // from further off, each tile's props are one picture
const FAR_PX_PER_M = 2;
const WIDEST_M = 5;

export class PropPainter {
  /** @type {Map<string, import("./prop_art.js").Art>} */
  #art = new Map();
  /** @type {WeakMap<Dummy[], HTMLCanvasElement>} */
  #far = new WeakMap();
  #kindCount = 0;
  #parts;
  #ground;
  #dummies;

  /** @param {import("./outdoors.js").Parts} parts @param {Ground} ground @param {Dummies} dummies */
  constructor(parts, ground, dummies) {
    this.#parts = parts;
    this.#ground = ground;
    this.#dummies = dummies;
  }

  /** @param {Entity} entity */
  opacity(entity) {
    const isOurs = "fixture" in entity || entity.typeName === "PropPatch";
    return isOurs && this.#kindCount ? 0 : 1;
  }

  /** @param {CanvasRenderingContext2D} context */
  under(context) {
    const [{ client, camera }, dummies] = [this.#parts, this.#dummies];
    if (this.#kindCount !== (this.#kindCount = dummies.kinds.size)) this.#art.clear();
    if (camera.pxPerM < EACH_FROM_PX_PER_M) return this.#drawFar(context);
    const props = [
      ...tilesSeen(this.#ground, camera, WIDEST_M).flatMap((at) =>
        dummies.standing(at.column, at.row),
      ),
      ...dummies.moved,
      ...dummies.entities
        .filter((entity) => entity.alive)
        .map((entity) => {
          const { number, kind } = entity.fixture;
          return { ...client.drawn(entity), number, kind };
        }),
    ];
    const marginPx = WIDEST_M * camera.pxPerM;
    for (const isTall of [false, true]) {
      for (const prop of props) {
        const [x, y] = [camera.screenX(prop.x), camera.screenY(prop.y)];
        if (Math.max(-x, -y, x - camera.widthPx, y - camera.heightPx) > marginPx) continue;
        if (this.#artOf(prop).isTall === isTall) this.#draw(context, prop, x, y, camera.pxPerM);
      }
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawFar(context) {
    const { camera } = this.#parts;
    let mayMake = true; // one in a frame
    for (const { column, row } of tilesSeen(this.#ground, camera)) {
      const props = this.#dummies.baked(column, row);
      if (!props?.length) continue;
      if (!this.#far.has(props) && mayMake) {
        mayMake = false;
        this.#far.set(props, this.#farPicture(props, column * TILE_M, (row + 1) * TILE_M));
      }
      const far = this.#far.get(props);
      if (far) drawOnTile(context, camera, far, column, row);
    }
  }

  /** @param {Dummy[]} props @param {number} left @param {number} top */
  #farPicture(props, left, top) {
    return picture(TILE_M * FAR_PX_PER_M, (context) => {
      for (const prop of props) {
        const [x, y] = [(prop.x - left) * FAR_PX_PER_M, (top - prop.y) * FAR_PX_PER_M];
        this.#draw(context, prop, x, y, FAR_PX_PER_M);
      }
    });
  }

  /** @param {Dummy} prop */
  #artOf({ kind }) {
    let art = this.#art.get(kind);
    if (!art) this.#art.set(kind, (art = artFor(kind, this.#dummies.kinds.get(kind))));
    return art;
  }

  /** @type {(context: CanvasRenderingContext2D, prop: Dummy, x: number, y: number, pxPerM: number) => void} */
  #draw(context, prop, x, y, pxPerM) {
    const { picture, reachM, turns, isTall } = this.#artOf(prop);
    const reachPx = reachM * pxPerM * (isTall ? 0.75 + 0.5 * scatter(prop.number) : 1);
    if (!turns)
      return context.drawImage(picture, x - reachPx, y - reachPx, 2 * reachPx, 2 * reachPx);
    context.save();
    context.translate(x, y);
    context.rotate(-prop.heading);
    context.drawImage(picture, -reachPx, -reachPx, 2 * reachPx, 2 * reachPx);
    context.restore();
  }
}
