/** The minimap of one who has somewhere to go: places, the route, blips, the police, players and animals. */

import { drawSign, FONT } from "../drawing/entities.js";
import { spoken } from "../fields.js";
import { drawPin, drawRoute, heldWithin, routeAhead, SIREN, sirenPhase } from "./signs.js";

const ACROSS_M = 520;
const EDGE_PX = 14;
const MOST_PLACES = 200;

export class Radar {
  #parts;

  /** @param {import("./action.js").Parts} parts */
  constructor(parts) {
    this.#parts = parts;
  }

  get minimapM() {
    return this.#parts.cast.own("guide") ? ACROSS_M : 0;
  }

  /** @param {CanvasRenderingContext2D} context @param {import("../drawing/layer.js").Shown} shown */
  marks(context, { left, top, sideM, scale }) {
    const { cast, scene } = this.#parts;
    const [{ avatar }, guide] = [scene, cast.own("guide")];
    if (!avatar || !(guide || cast.own("wanted"))) return false;
    const toX = (/** @type {number} */ x) => (x - left) * scale;
    const toY = (/** @type {number} */ y) => (top - y) * scale;
    /** @type {(shape: string, at: {x: number, y: number, heading?: number}, radius: number, color: string) => void} */
    const pin = (shape, at, radius, color) =>
      drawPin(context, shape, toX(at.x), toY(at.y), radius, color, at.heading);

    drawRoute(context, routeAhead(guide?.route, avatar.transform), toX, toY, 7, true);
    Object.assign(context, { font: `600 17px ${FONT}`, textAlign: "center" });
    const places = sideM > ACROSS_M ? [] : Object.entries(scene.ground?.manifest.places ?? {});
    for (const [name, [x, y]] of places.slice(0, MOST_PLACES)) {
      pin("circle", { x, y }, 4, "#fff6dc");
      drawSign(context, spoken(name).slice(0, 32), toX(x), toY(y) - 13, "#fff6dc");
    }
    for (const other of this.#parts.client.world.all(avatar.typeName))
      if (other.controllerId && other !== avatar) pin("circle", other.transform, 6, "#5cc8ff");
    for (const animal of cast.having("appearance").filter((each) => !cast.isDead(each)))
      pin("circle", animal.transform, 3.5, "#f0d9a8");
    const flash = `rgb(${SIREN[sirenPhase(performance.now() / 2)]})`;
    for (const responder of cast.having("uniform").filter((each) => !cast.isDead(each))) {
      const { service, color } = cast.node(responder, "uniform");
      const isAfterMe = service === "police" && cast.own("wanted")?.level;
      pin(
        "circle",
        responder.transform,
        cast.isSeated(responder) ? 8 : 5,
        isAfterMe ? flash : color,
      );
    }
    const farPx = sideM * scale - EDGE_PX;
    const box = { left: EDGE_PX, top: EDGE_PX, right: farPx, bottom: farPx };
    const middle = { x: (sideM * scale) / 2, y: (sideM * scale) / 2 };
    for (const { x, y, color } of guide?.blips.values() ?? []) {
      const at = heldWithin(toX(x), toY(y), box, middle);
      if (at.isOutside) drawPin(context, "arrow", at.x, at.y, 11, color, at.heading);
      else pin("diamond", { x, y }, 11, color);
    }
    pin("arrow", avatar.transform, 12, "white");
    return true;
  }
}
