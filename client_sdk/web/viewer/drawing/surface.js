import { drawEntities, drawReadings } from "./entities.js";
import { clear, drawGround } from "./ground.js";
import { drawNetwork } from "./network.js";
import { Trails } from "./trails.js";

/** @import { Client } from "../../index.js" */
/** @import { Camera } from "../camera.js" */
/** @import { Scene } from "./scene.js" */
/**
 * @typedef {object} View What a game's `onDraw` is told of the frame.
 * @property {Client} client
 * @property {number} nowMs
 * @property {number} pxPerM
 * @property {number} left The edges of the screen, in metres.
 * @property {number} right
 * @property {number} bottom
 * @property {number} top
 * @property {(text: string, x: number, y: number) => void} text Writes upright, in the fill style.
 */
/** @typedef {(context: CanvasRenderingContext2D, view: View) => void} OnDraw */

const MOST_PIXEL_RATIO = 2;

/** The main canvas, and the order of its layers. */
export class Surface {
  canvas = document.createElement("canvas");
  #context = /** @type {CanvasRenderingContext2D} */ (
    this.canvas.getContext("2d", { alpha: false })
  );
  #trails = new Trails();
  #hasBlamed = false;
  #parts;

  /** @param {{client: Client, scene: Scene, camera: Camera, onDraw?: OnDraw}} parts */
  constructor(parts) {
    this.#parts = parts;
    this.canvas.role = "img";
    this.canvas.ariaLabel = "The world from above";
    // Not in the style sheet, so that the size is right before that has loaded.
    this.canvas.style.cssText =
      "position: absolute; inset: 0; width: 100%; height: 100%; touch-action: none";
    const { camera } = parts;
    new ResizeObserver(() => this.#measure()).observe(this.canvas);
    [camera.widthPx, camera.heightPx] = [innerWidth, innerHeight];
  }

  /** A game with no map needs no canvas, unless its page draws on one. */
  suitGame() {
    this.canvas.hidden = !this.#parts.scene.placedStyles.length && !this.#parts.onDraw;
  }

  #measure() {
    if (this.canvas.hidden) return;
    this.#parts.camera.widthPx = this.canvas.clientWidth || 1;
    this.#parts.camera.heightPx = this.canvas.clientHeight || 1;
  }

  /** @type {(nowMs: number, showsNetwork: boolean) => void} */
  draw(nowMs, showsNetwork) {
    if (this.canvas.hidden) return;
    const [context, canvas, { client, scene, camera }] = [this.#context, this.canvas, this.#parts];
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const [width, height] = [
      Math.round(camera.widthPx * ratio),
      Math.round(camera.heightPx * ratio),
    ];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    for (const layer of scene.layers) layer.advance?.(nowMs);
    scene.collect();
    if (!scene.placedStyles.length) clear(context, camera);
    else if (!scene.layers.some((layer) => layer.floor?.(context, nowMs)))
      drawGround(context, camera);
    for (const layer of scene.layers) layer.under?.(context, nowMs);
    this.#trails.draw(context, scene, camera, nowMs);
    drawEntities(context, scene);
    for (const layer of scene.layers) layer.over?.(context, nowMs);
    drawReadings(context, scene);
    for (const layer of scene.layers) layer.labels?.(context, nowMs);
    if (client.schema) this.#drawExtras(nowMs, ratio);
    if (showsNetwork) drawNetwork(context, client, scene, camera);
    canvas.classList.toggle("ow-veiled", scene.isVeiled);
  }

  /** @type {(nowMs: number, ratio: number) => void} */
  #drawExtras(nowMs, ratio) {
    const [context, { client, camera, onDraw }] = [this.#context, this.#parts];
    if (!onDraw) return;
    const { pxPerM } = camera;
    const { x: left, y: top } = camera.toWorld(0, 0);
    const { x: right, y: bottom } = camera.toWorld(camera.widthPx, camera.heightPx);
    /** @type {View["text"]} */
    const text = (words, x, y) => {
      context.save();
      context.setTransform(ratio, 0, 0, ratio, 0, 0);
      context.fillText(words, camera.screenX(x), camera.screenY(y));
      context.restore();
    };
    context.save();
    context.transform(pxPerM, 0, 0, -pxPerM, camera.screenX(0), camera.screenY(0));
    context.lineWidth = 2 / pxPerM;
    context.fillStyle = context.strokeStyle = "white";
    context.beginPath();
    try {
      onDraw(context, { client, nowMs, pxPerM, left, right, bottom, top, text });
    } catch (error) {
      if (!this.#hasBlamed) console.error("Overworld: onDraw failed.", error);
      this.#hasBlamed = true;
    }
    context.restore();
  }
}
