/** The pointer on the canvas: drag to pan, wheel or pinch to zoom, click to select. */

/** @import { Camera } from "./camera.js" */

const DRAG_PX = 6;
const LONG_PRESS_MS = 500;
const ZOOM_PER_WHEEL_PX = 0.0015;
const WHEEL_LINE_PX = 30;

/**
 * @typedef {object} Pointing What the game takes of the pointer, and what a click does.
 * @property {() => boolean} takesClick The left button is the game's, which leaves the right one.
 * @property {() => boolean} takesTouch One finger aims, which leaves a long press and two fingers.
 * @property {(xPx: number, yPx: number) => void} onAim
 * @property {(xPx: number, yPx: number) => void} onSelect
 */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {Pointing} pointing
 */
export function watchGestures(canvas, camera, pointing) {
  /** @type {Map<number, {x: number, y: number, downMs: number, isDrag: boolean}>} */
  const held = new Map();
  /** @param {PointerEvent} event */
  const isAiming = (event) => event.pointerType === "touch" && pointing.takesTouch();

  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("pointerdown", (event) => {
    const { offsetX: x, offsetY: y, pointerId, pointerType } = event;
    if (!held.size) pointing.onAim(x, y);
    if (pointerType !== "touch" && event.button === 0 && pointing.takesClick()) return;
    canvas.setPointerCapture(pointerId);
    held.set(pointerId, { x, y, downMs: event.timeStamp, isDrag: false });
    if (held.size > 1) for (const pointer of held.values()) pointer.isDrag = true;
  });

  canvas.addEventListener("pointermove", (event) => {
    const { offsetX: x, offsetY: y } = event;
    if (held.size < 2) pointing.onAim(x, y);
    const pointer = held.get(event.pointerId);
    if (!pointer) return;
    pointer.isDrag ||= Math.hypot(x - pointer.x, y - pointer.y) > DRAG_PX;
    if (!pointer.isDrag) return;
    const other = [...held.values()].find((each) => each !== pointer);
    if (other) {
      const wasApartPx = Math.hypot(pointer.x - other.x, pointer.y - other.y);
      const factor = Math.hypot(x - other.x, y - other.y) / Math.max(wasApartPx, 1);
      camera.zoom(factor, other.x, other.y);
    } else if (!isAiming(event)) {
      camera.pan(x - pointer.x, y - pointer.y);
    }
    Object.assign(pointer, { x, y });
  });

  canvas.addEventListener("pointerup", (event) => {
    const pointer = held.get(event.pointerId);
    held.delete(event.pointerId);
    if (!pointer || pointer.isDrag) return;
    if (isAiming(event) && event.timeStamp - pointer.downMs < LONG_PRESS_MS) return;
    pointing.onSelect(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => held.delete(event.pointerId));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const downPx = event.deltaY * (event.deltaMode ? WHEEL_LINE_PX : 1);
      camera.zoom(Math.exp(-downPx * ZOOM_PER_WHEEL_PX), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
}
