/** Which part of the world the map shows. Drag to pan, and scroll to zoom. */

const DRAG_PX = 4;
const FILLED = 0.94;
const MOST_PX_PER_M = 200;

export class Camera {
  x = 0;
  y = 0;
  pxPerM = 1;
  /** Until the user moves it. */
  isFitted = true;
  #fittedPxPerM = 1;
  #canvas;

  /**
   * @param {HTMLElement} canvas
   * @param {(x: number, y: number) => void} onClick
   * @param {() => void} onMove
   */
  constructor(canvas, onClick, onMove) {
    this.#canvas = canvas;
    /** @type {{x: number, y: number, isDrag: boolean} | null} */
    let press = null;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      press = { x: event.offsetX, y: event.offsetY, isDrag: false };
    });
    canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
      if (!press || (!press.isDrag && Math.hypot(x - press.x, y - press.y) < DRAG_PX)) return;
      this.x -= (x - press.x) / this.pxPerM;
      this.y += (y - press.y) / this.pxPerM;
      this.isFitted = false;
      press = { x, y, isDrag: true };
      onMove();
    });
    canvas.addEventListener("pointercancel", () => (press = null));
    canvas.addEventListener("pointerup", (event) => {
      if (press && !press.isDrag) onClick(event.offsetX, event.offsetY);
      press = null;
    });
    /** @param {WheelEvent} event */
    const zoom = (event) => {
      event.preventDefault();
      const [x, y] = this.toWorld(event.offsetX, event.offsetY);
      const wanted = this.pxPerM * Math.exp(-event.deltaY / 400);
      this.pxPerM = Math.max(this.#fittedPxPerM / 2, Math.min(MOST_PX_PER_M, wanted));
      const [nowX, nowY] = this.toWorld(event.offsetX, event.offsetY);
      [this.x, this.y, this.isFitted] = [this.x + x - nowX, this.y + y - nowY, false];
      onMove();
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
  }

  /** @param {[number, number]} sizeM */
  follow([width, height]) {
    const { clientWidth, clientHeight } = this.#canvas;
    this.#fittedPxPerM = FILLED * Math.min(clientWidth / width, clientHeight / height) || 1;
    if (this.isFitted) [this.x, this.y, this.pxPerM] = [width / 2, height / 2, this.#fittedPxPerM];
  }

  /** @param {number} x @param {number} y */
  toScreen(x, y) {
    const { clientWidth, clientHeight } = this.#canvas;
    return [
      clientWidth / 2 + (x - this.x) * this.pxPerM,
      clientHeight / 2 - (y - this.y) * this.pxPerM,
    ];
  }

  /** @param {number} x @param {number} y */
  toWorld(x, y) {
    const { clientWidth, clientHeight } = this.#canvas;
    return [
      this.x + (x - clientWidth / 2) / this.pxPerM,
      this.y - (y - clientHeight / 2) / this.pxPerM,
    ];
  }

  get box() {
    const [left, top] = this.toWorld(0, 0);
    return { left, top, right: 2 * this.x - left, bottom: 2 * this.y - top };
  }
}
