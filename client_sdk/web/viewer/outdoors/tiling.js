/** Where tiles lie on the screen, and pictures that are made once for each. */

import { tilesIn } from "../../terrain/ground.js";
import { TILE_M } from "../../terrain/tile.js";

/** @import { Ground } from "../../terrain/index.js" */
/** @import { Camera } from "../camera.js" */

const WIDEST_M = 1100; // a screen that shows more gets only the overview

/** @param {Camera} camera */
export const reachM = (camera) => Math.max(camera.widthPx, camera.heightPx) / 2 / camera.pxPerM;

/** @param {Camera} camera */
export const isFar = (camera) => 2 * reachM(camera) > WIDEST_M;

/** The tiles on the screen or within a margin of it. @type {(ground: Ground, camera: Camera, marginM?: number) => {number: number, column: number, row: number}[]} */
export function tilesSeen(ground, camera, marginM = 0) {
  if (isFar(camera)) return [];
  const [widthM, heightM] = [camera.widthPx, camera.heightPx].map((px) => px / camera.pxPerM);
  return tilesIn(ground, camera.x, camera.y, widthM / 2 + marginM, heightM / 2 + marginM).map(
    (number) => ({
      number,
      column: number % ground.columns,
      row: Math.floor(number / ground.columns),
    }),
  );
}

/** On whole pixels, so that no seam shows. @type {(context: CanvasRenderingContext2D, camera: Camera, picture: CanvasImageSource, column: number, row: number) => void} */
export function drawOnTile(context, camera, picture, column, row) {
  const [left, right] = [column, column + 1].map((n) => Math.round(camera.screenX(n * TILE_M)));
  const [bottom, top] = [row, row + 1].map((n) => Math.round(camera.screenY(n * TILE_M)));
  context.drawImage(picture, left, top, right - left, bottom - top);
}

/** @type {(side: number, paint: (context: CanvasRenderingContext2D) => void) => HTMLCanvasElement} */
export function picture(side, paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  paint(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")));
  return canvas;
}

/** From 0 up to 1, and always the same for one number. @param {number} n */
export function scatter(n) {
  const mixed = Math.imul(n ^ (n >>> 7), 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
}
