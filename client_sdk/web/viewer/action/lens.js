/** How much the camera shows: little on foot, more at speed, and the district as a map. */

import { isTyping } from "../../input/devices.js";
import { button, element } from "../dom.js";
import { speedMS } from "./cast.js";

const ON_FOOT_M = 64; // the side of a square with the screen's area
const AT_SPEED_M = 112;
const FAST_M_S = 28;
const MAP_M = 2000; // across the screen's shorter side
const EASE_MS = 900;

export class Lens {
  element = button("Map", () => this.#toggleMap(), "ow-map");
  /** What it has zoomed by, so that a player's own zoom stays on top of that. */
  #acrossM = NaN;
  /** To go back to, while the map is open. */
  #pxPerM = 0;
  #atMs = 0;
  #parts;

  /** @param {import("./action.js").Parts} parts */
  constructor(parts) {
    this.#parts = parts;
    this.element.prepend(element("kbd", "", "M"));
    addEventListener("keydown", ({ code, repeat, ctrlKey, metaKey }) => {
      const isPlain = !(repeat || ctrlKey || metaKey || isTyping());
      if (code === "KeyM" && isPlain && !this.element.hidden) this.#toggleMap();
    });
  }

  #toggleMap() {
    const { camera } = this.#parts;
    const mapPxPerM = Math.min(camera.widthPx, camera.heightPx) / MAP_M;
    const wanted = this.#pxPerM || mapPxPerM;
    this.#pxPerM = this.#pxPerM ? 0 : camera.pxPerM;
    camera.zoom(wanted / camera.pxPerM);
    camera.isFollowing = true;
  }

  update() {
    const { scene } = this.#parts;
    this.element.hidden = !scene.avatar || !scene.ground;
    this.element.ariaPressed = String(this.#pxPerM > 0);
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    const { camera, cast, scene } = this.#parts;
    const share = 1 - Math.exp(-Math.max(nowMs - this.#atMs, 0) / EASE_MS);
    this.#atMs = nowMs;
    const vehicle = cast.vehicleOf(scene.avatar);
    if (this.#pxPerM || !(vehicle || cast.node(scene.avatar, "character"))) return;
    if (Number.isNaN(this.#acrossM)) {
      this.#acrossM = ON_FOOT_M;
      camera.pxPerM = Math.sqrt(camera.widthPx * camera.heightPx) / ON_FOOT_M;
    }
    const haste = vehicle ? 0.2 + 0.8 * Math.min(speedMS(vehicle) / FAST_M_S, 1) : 0;
    const was = this.#acrossM;
    this.#acrossM += (ON_FOOT_M + (AT_SPEED_M - ON_FOOT_M) * haste - was) * share;
    camera.pxPerM *= was / this.#acrossM;
  }
}
