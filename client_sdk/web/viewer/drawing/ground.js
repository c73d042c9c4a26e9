/** What lies under the entities: the world's floor, a grid and a scale. */

/** @import { Camera } from "../camera.js" */

const LEAST_CELL_PX = 14;
const OUTSIDE = "#070b13";
const FLOOR = "#111b2c";
const EDGE = "#3d5580";

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 */
export function drawGround(context, camera) {
  const { widthPx, heightPx, sizeM, pxPerM } = camera;
  // Cut to the screen, since a canvas loses precision on shapes millions of pixels wide.
  const left = Math.max(camera.screenX(0), -2);
  const right = Math.min(camera.screenX(sizeM[0]), widthPx + 2);
  const top = Math.max(camera.screenY(sizeM[1]), -2);
  const bottom = Math.min(camera.screenY(0), heightPx + 2);
  if (left > 0 || top > 0 || right < widthPx || bottom < heightPx) clear(context, camera);
  context.fillStyle = FLOOR;
  context.fillRect(left, top, right - left, bottom - top);

  const low = camera.toWorld(left, bottom);
  const high = camera.toWorld(right, top);
  const cellM = 10 ** Math.ceil(Math.log10(LEAST_CELL_PX / pxPerM));
  // The finest lines fade in as they spread, so that zooming shows no sudden change.
  const strength = Math.min(1, Math.log10((cellM * pxPerM) / LEAST_CELL_PX) * 1.5);
  for (const [stepM = 1, alpha] of [
    [cellM, 0.085 * strength],
    [cellM * 10, 0.12],
  ]) {
    context.fillStyle = `rgb(130 170 255 / ${alpha})`;
    for (let n = Math.ceil(low.x / stepM); n * stepM <= high.x; n++) {
      context.fillRect(camera.screenX(n * stepM) - 0.5, top, 1, bottom - top);
    }
    for (let n = Math.ceil(low.y / stepM); n * stepM <= high.y; n++) {
      context.fillRect(left, camera.screenY(n * stepM) - 0.5, right - left, 1);
    }
  }
  context.strokeStyle = EDGE;
  context.lineWidth = 2;
  context.strokeRect(left, top, right - left, bottom - top);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 */
export function clear(context, camera) {
  context.fillStyle = OUTSIDE;
  context.fillRect(0, 0, camera.widthPx, camera.heightPx);
}

/**
 * A round length that takes up at most `mostPx` of the screen.
 * @param {Camera} camera
 * @param {number} mostPx
 */
export function roundLengthM(camera, mostPx) {
  const mostM = mostPx / camera.pxPerM;
  const unitM = 10 ** Math.floor(Math.log10(mostM));
  return unitM * ([5, 2].find((times) => times * unitM <= mostM) ?? 1);
}
