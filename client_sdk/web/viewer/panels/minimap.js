import { clamp } from "../camera.js";
import { button, element, setText } from "../dom.js";
import { roundLengthM } from "../drawing/ground.js";
import { traceCircle } from "../drawing/shapes.js";

/** @import { Client } from "../../index.js" */
/** @import { Camera } from "../camera.js" */
/** @import { Scene } from "../drawing/scene.js" */

const SIDE = 320; // the canvas's own pixels; the style sheet scales it
const WHOLE_UP_TO_VIEWS = 5;
const NEARBY_VIEWS = 2.4;
const RULER_PX = 70;
const ZOOM_STEP = 1.5;

/** The map in the corner, with the scale and the camera's buttons. A press on it looks there. */
export class Minimap {
  #canvas = Object.assign(element("canvas", ""), {
    width: SIDE,
    height: SIDE,
    ariaLabel: "Minimap",
  });
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #ruler = element("span", "ow-ruler");
  /** The square of the world that it shows. */
  #shown = { left: 0, top: 0, sideM: 1 };
  #parts;
  #follow;

  /** @param {{client: Client, scene: Scene, camera: Camera}} parts */
  constructor(parts) {
    const { camera } = (this.#parts = parts);
    this.#follow = button("Follow me", () => (camera.isFollowing = true), "ow-follow");
    const zoomOut = Object.assign(
      button("−", () => camera.zoom(1 / ZOOM_STEP)),
      { ariaLabel: "Zoom out" },
    );
    const zoomIn = Object.assign(
      button("+", () => camera.zoom(ZOOM_STEP)),
      { ariaLabel: "Zoom in" },
    );
    const footer = element("footer", "", this.#ruler, zoomOut, zoomIn);
    this.element = element("div", "ow-card ow-minimap", this.#follow, this.#canvas, footer);
    this.element.hidden = true;
    /** @param {PointerEvent} event */
    const look = ({ buttons, offsetX, offsetY }) => {
      if (!buttons) return;
      const { left, top, sideM } = this.#shown;
      const mPerPx = sideM / this.#canvas.clientWidth;
      [camera.x, camera.y] = [left + offsetX * mPerPx, top - offsetY * mPerPx];
      camera.pan(0, 0);
    };
    this.#canvas.addEventListener("pointerdown", look);
    this.#canvas.addEventListener("pointermove", look);
  }

  update() {
    const { scene, camera } = this.#parts;
    this.element.hidden = !scene.placedStyles.length;
    if (this.element.hidden) return;
    this.#follow.hidden = camera.isFollowing || !scene.avatar;
    const lengthM = roundLengthM(camera, RULER_PX);
    this.#ruler.style.width = `${Math.round(lengthM * camera.pxPerM)}px`;
    setText(
      this.#ruler,
      lengthM >= 1000 ? `${lengthM / 1000} km` : `${Number(lengthM.toPrecision(1))} m`,
    );
    this.#frame();
    this.#draw();
  }

  /** The whole world, unless the scope would be a speck in it. */
  #frame() {
    const { client, scene, camera } = this.#parts;
    const [widthM, heightM] = camera.sizeM;
    const at = scene.avatar?.transform;
    const wholeM = Math.max(widthM, heightM);
    const isSurveying =
      scene.ground && camera.heightPx / camera.pxPerM > WHOLE_UP_TO_VIEWS * client.viewM;
    const isVast = at && !isSurveying && wholeM > WHOLE_UP_TO_VIEWS * client.viewM;
    const nearbyM = Math.max(
      NEARBY_VIEWS * client.viewM,
      ...scene.layers.map((layer) => layer.minimapM ?? 0),
    );
    const sideM = isVast ? Math.min(nearbyM, wholeM) : wholeM;
    /** @type {(wanted: number, sizeM: number) => number} */
    const middle = (wanted, sizeM) =>
      sizeM <= sideM ? sizeM / 2 : clamp(wanted, sideM / 2, sizeM - sideM / 2);
    this.#shown = {
      left: middle(at?.x, widthM) - sideM / 2,
      top: middle(at?.y, heightM) + sideM / 2,
      sideM,
    };
  }

  #draw() {
    const [context, { client, scene, camera }, { left, top, sideM }] = [
      this.#context,
      this.#parts,
      this.#shown,
    ];
    const scale = SIDE / sideM;
    const toX = (/** @type {number} */ x) => (x - left) * scale;
    const toY = (/** @type {number} */ y) => (top - y) * scale;
    const at = scene.avatar?.transform;
    context.clearRect(0, 0, SIDE, SIDE);
    context.fillStyle = "#0b121f";
    context.fillRect(
      toX(0),
      toY(camera.sizeM[1]),
      camera.sizeM[0] * scale,
      camera.sizeM[1] * scale,
    );
    const shown = { left, top, sideM, scale };
    for (const layer of scene.layers) layer.minimap?.(context, shown);
    if (scene.layers.some((layer) => layer.marks?.(context, shown))) return;
    if (at) {
      context.fillStyle = "rgb(111 147 214 / 0.16)";
      context.beginPath();
      traceCircle(context, toX(at.x), toY(at.y), Math.min(client.viewM * scale, 2 * SIDE));
      context.fill();
    }
    const dot = client.world.entityCount > 150 ? 2 : 4;
    for (const style of scene.placedStyles) {
      let color = "";
      for (const entity of client.world.all(style.type.name)) {
        if (scene.layers.some((layer) => layer.opacity?.(entity, entity.transform) === 0)) continue;
        const wanted = style.colorOf(entity);
        if (wanted !== color) context.fillStyle = color = wanted;
        const ownSize = Math.min(style.lengthM(entity), style.widthM(entity)) * scale * 0.8;
        const size = Math.max(entity.controllerId ? dot + 2 : dot, Math.round(ownSize));
        context.fillRect(
          Math.round(toX(entity.transform.x) - size / 2),
          Math.round(toY(entity.transform.y) - size / 2),
          size,
          size,
        );
      }
    }
    const corner = camera.toWorld(0, 0);
    context.strokeStyle = "rgb(220 232 255 / 0.45)";
    context.lineWidth = 2;
    context.strokeRect(
      toX(corner.x),
      toY(corner.y),
      (camera.widthPx / camera.pxPerM) * scale,
      (camera.heightPx / camera.pxPerM) * scale,
    );
    if (at) {
      context.fillStyle = "white";
      context.beginPath();
      traceCircle(context, toX(at.x), toY(at.y), 5);
      context.fill();
    }
  }
}
