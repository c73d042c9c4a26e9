const MOST_PX_PER_M = 400;
const WIDEST_FIRST_VIEW_M = 100;
const RETURN_S = 0.15;
const EDGE_SHARE = 0.3; // of the screen, which may lie beyond the world's edge while following

/** What part of the world is on the screen. +x is to the right and +y is up. */
export class Camera {
  x = 0;
  y = 0;
  pxPerM = 10;
  widthPx = 1;
  heightPx = 1;
  isFollowing = true;
  /** @type {readonly [number, number]} */
  sizeM = [1, 1];
  #lagX = 0;
  #lagY = 0;
  #wasFollowing = true;

  /**
   * Start from a zoom at which a player sees both their moves and their neighbours.
   * @param {readonly [number, number]} sizeM
   * @param {number} viewM Infinity shows the whole world.
   */
  frame(sizeM, viewM) {
    this.sizeM = sizeM;
    [this.x, this.y] = [sizeM[0] / 2, sizeM[1] / 2];
    const acrossM = viewM === Infinity ? Infinity : Math.min(1.3 * viewM, WIDEST_FIRST_VIEW_M);
    const nearby = Math.sqrt(this.widthPx * this.heightPx) / 1.25 / acrossM;
    this.pxPerM = Math.max(0.86 * this.#wholeWorldPxPerM, nearby);
  }

  get #wholeWorldPxPerM() {
    return Math.min(this.widthPx / this.sizeM[0], this.heightPx / this.sizeM[1]);
  }

  /**
   * Call it every frame. After a pan it glides back; otherwise it adds no lag of its own.
   * @param {{x: number, y: number}} target
   * @param {number} dtS
   */
  follow(target, dtS) {
    if (this.isFollowing) {
      const x = centre(target.x, this.sizeM[0], this.widthPx / this.pxPerM);
      const y = centre(target.y, this.sizeM[1], this.heightPx / this.pxPerM);
      if (!this.#wasFollowing) [this.#lagX, this.#lagY] = [this.x - x, this.y - y];
      const kept = Math.exp(-dtS / RETURN_S);
      this.x = x + (this.#lagX *= kept);
      this.y = y + (this.#lagY *= kept);
    }
    this.#wasFollowing = this.isFollowing;
  }

  /**
   * @param {number} rightPx
   * @param {number} downPx
   */
  pan(rightPx, downPx) {
    this.isFollowing = false;
    this.x = clamp(this.x - rightPx / this.pxPerM, 0, this.sizeM[0]);
    this.y = clamp(this.y + downPx / this.pxPerM, 0, this.sizeM[1]);
  }

  /**
   * Zoom about a point of the screen.
   * @param {number} factor
   * @param {number} [xPx]
   * @param {number} [yPx]
   */
  zoom(factor, xPx = this.widthPx / 2, yPx = this.heightPx / 2) {
    const before = this.toWorld(xPx, yPx);
    const whole = this.#wholeWorldPxPerM;
    this.pxPerM = clamp(this.pxPerM * factor, whole / 2, Math.max(MOST_PX_PER_M, 2 * whole));
    const after = this.toWorld(xPx, yPx);
    this.x = clamp(this.x + before.x - after.x, 0, this.sizeM[0]);
    this.y = clamp(this.y + before.y - after.y, 0, this.sizeM[1]);
  }

  /** @param {number} x */
  screenX(x) {
    return this.widthPx / 2 + (x - this.x) * this.pxPerM;
  }

  /** @param {number} y */
  screenY(y) {
    return this.heightPx / 2 - (y - this.y) * this.pxPerM;
  }

  /**
   * @param {number} xPx
   * @param {number} yPx
   */
  toWorld(xPx, yPx) {
    return {
      x: this.x + (xPx - this.widthPx / 2) / this.pxPerM,
      y: this.y - (yPx - this.heightPx / 2) / this.pxPerM,
    };
  }
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Along one axis, where to look so that little of the screen is spent outside the world.
 * @param {number} target
 * @param {number} sizeM
 * @param {number} spanM
 */
function centre(target, sizeM, spanM) {
  if (sizeM <= spanM) return sizeM / 2;
  const marginM = spanM * (0.5 - EDGE_SHARE);
  return clamp(target, marginM, sizeM - marginM);
}
