/** The map of the whole world, coloured by type or by authority. */

import { Camera } from "./camera.js";
import {
  byId,
  distinctColor,
  freshContext,
  SERVER_COLOR,
  setText,
  showRows,
  typeColors,
} from "./parts.js";
import { drawCells } from "./shards.js";

/** @import { Overview } from "./api.js" */
/** @typedef {{id: number, x: number, y: number, holder: number, type: number, flags: number}} Point */

const POINT_BYTES = 24;
const [CONTROLLED, IN_SCOPE, CLONE] = [1, 2, 4];
const REACH_PX = 14;
const CROWD = 1500;
const MOST_NAMED = 24;

export class WorldMap {
  /** @type {Point[]} */
  points = [];
  /** @type {Overview | null} */
  overview = null;
  /** @type {number | null} */
  chosen = null;
  #isByAuthority = false;
  #canvas = byId("map");
  camera = new Camera(
    this.#canvas,
    (x, y) => this.#pick(x, y),
    () => this.draw(),
  );

  constructor() {
    for (const mode of ["by-type", "by-authority"]) {
      byId(mode).onclick = () => {
        this.#isByAuthority = mode === "by-authority";
        byId("by-type").ariaPressed = `${!this.#isByAuthority}`;
        byId("by-authority").ariaPressed = `${this.#isByAuthority}`;
        this.draw();
      };
    }
    byId("fit").onclick = () => (this.camera.isFitted = true);
  }

  /** @param {ArrayBuffer} packed @param {number} total */
  take(packed, total) {
    const view = new DataView(packed);
    this.points = Array.from({ length: packed.byteLength / POINT_BYTES }, (_, index) => {
      const at = index * POINT_BYTES;
      return {
        id: view.getFloat64(at, true),
        x: view.getFloat32(at + 8, true),
        y: view.getFloat32(at + 12, true),
        holder: view.getUint32(at + 16, true),
        type: view.getUint16(at + 20, true),
        flags: view.getUint16(at + 22, true),
      };
    });
    const [shown, all] = [this.points.length, total].map((count) => count.toLocaleString("en"));
    setText(byId("sample"), shown === all ? "" : `${shown} of ${all} drawn; zoom in for all`);
    this.draw();
  }

  /** @param {number} screenX @param {number} screenY */
  #pick(screenX, screenY) {
    const [x, y] = this.camera.toWorld(screenX, screenY);
    let nearestM = REACH_PX / this.camera.pxPerM;
    this.chosen = null;
    for (const point of this.points) {
      const metres = Math.hypot(point.x - x, point.y - y);
      if (metres < nearestM) [nearestM, this.chosen] = [metres, point.id];
    }
    this.draw();
  }

  draw() {
    if (!this.overview) return;
    this.camera.follow(this.overview.size_m);
    const context = freshContext(this.#canvas);
    this.#drawGround(context, this.overview);
    drawCells(context, this.camera, this.overview);
    this.#drawPoints(context, this.overview);
    this.#drawNames(context, this.overview);
    this.#showLegend(this.overview);
  }

  /** @param {CanvasRenderingContext2D} context @param {Overview} overview */
  #drawGround(context, { size_m: [width, height], chosen }) {
    const { camera } = this;
    const { box, pxPerM } = camera;
    const [left, top] = camera.toScreen(0, height);
    context.fillStyle = "#0d1524";
    context.fillRect(left, top, width * pxPerM, height * pxPerM);
    const gridM = 10 ** Math.ceil(Math.log10(16 / pxPerM));
    const first = (/** @type {number} */ edge) => Math.max(0, Math.ceil(edge / gridM) * gridM);
    context.fillStyle = "rgb(140 170 230 / 0.07)";
    for (let x = first(box.left); x <= Math.min(width, box.right); x += gridM) {
      context.fillRect(Math.round(camera.toScreen(x, 0)[0]), top, 1, height * pxPerM);
    }
    for (let y = first(box.bottom); y <= Math.min(height, box.top); y += gridM) {
      context.fillRect(left, Math.round(camera.toScreen(0, y)[1]), width * pxPerM, 1);
    }
    context.strokeStyle = "#2b3954";
    context.strokeRect(left, top, width * pxPerM, height * pxPerM);
    context.fillStyle = "#93a3c2";
    context.fillRect(12, this.#canvas.clientHeight - 12, gridM * pxPerM, 2);
    context.fillText(`${gridM} m`, 12, this.#canvas.clientHeight - 18);
    if (!chosen?.viewpoint) return;
    const [x, y] = camera.toScreen(...chosen.viewpoint);
    context.beginPath();
    context.arc(x, y, chosen.view_m * pxPerM, 0, 2 * Math.PI);
    [context.fillStyle, context.strokeStyle] = ["rgb(92 200 255 / 0.06)", "#6f97d9"];
    context.fill();
    context.stroke();
  }

  /** @param {CanvasRenderingContext2D} context @param {Overview} overview */
  #drawPoints(context, overview) {
    const colors = typeColors(overview);
    const isCrowd = this.points.length > CROWD;
    const places = new Map(overview.sessions.map((session) => [session.id, session.viewpoint]));
    const [originX, originY] = this.camera.toScreen(0, 0);
    const { pxPerM } = this.camera;
    for (const point of this.points) {
      const [x, y] = [originX + point.x * pxPerM, originY - point.y * pxPerM];
      const held = point.holder ? distinctColor(point.holder - 1) : SERVER_COLOR;
      const place = this.#isByAuthority && !isCrowd && places.get(point.holder);
      if (place) {
        [context.strokeStyle, context.globalAlpha] = [held, 0.2];
        context.beginPath();
        context.moveTo(x, y);
        context.lineTo(originX + place[0] * pxPerM, originY - place[1] * pxPerM);
        context.stroke();
      }
      const isFaint = overview.chosen ? !(point.flags & IN_SCOPE) : point.flags & CLONE;
      context.globalAlpha = isFaint ? 0.4 : 1;
      context.fillStyle = this.#isByAuthority ? held : colors[point.type];
      const radius = (isCrowd ? 1 : 3) * (point.flags & CONTROLLED ? 1.6 : 1);
      if (isCrowd) context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      else fillCircle(context, x, y, radius);
      if (point.id !== this.chosen) continue;
      [context.strokeStyle, context.globalAlpha, context.lineWidth] = ["#ffffff", 1, 2];
      context.beginPath();
      context.arc(x, y, 9, 0, 2 * Math.PI);
      context.stroke();
      context.lineWidth = 1;
    }
    context.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} context @param {Overview} overview */
  #drawNames(context, { sessions, chosen }) {
    context.textAlign = "center";
    for (const session of sessions.length <= MOST_NAMED ? sessions : chosen ? [chosen] : []) {
      if (!session.viewpoint || session.is_spectator) continue;
      const [x, y] = this.camera.toScreen(...session.viewpoint);
      context.fillStyle = this.#isByAuthority ? distinctColor(session.id - 1) : "#e6edfb";
      context.fillText(session.name.slice(0, 24), x, y - 10);
    }
  }

  /** @param {Overview} overview */
  #showLegend(overview) {
    const { types, world, lent, foreign, sessions } = overview;
    const colors = typeColors(overview);
    const holders = sessions.filter((session) => session.holds).slice(0, 8);
    const others = holders.reduce((left, session) => left - session.holds, lent);
    /** @type {[string, number, string][]} */
    let entries = types.map((type, index) => [type.name, type.count, colors[index]]);
    if (this.#isByAuthority) {
      entries = holders.map(({ name, holds, id }) => [name, holds, distinctColor(id - 1)]);
      entries.unshift(["server", world.entities - lent - foreign, SERVER_COLOR]);
      if (foreign) entries.push(["other shards", foreign, "transparent"]);
      if (others) entries.push(["other clients", others, "transparent"]);
    }
    const rows = entries.map(([name, count, color]) => ({
      name,
      value: count.toLocaleString("en"),
      color,
      kind: "dot",
    }));
    showRows(byId("legend"), rows);
  }
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} radius */
function fillCircle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}
