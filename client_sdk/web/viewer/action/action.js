/** What the viewer adds for health, weapons, vehicles, the law and missions. */

import { element } from "../dom.js";
import { Banners } from "./banners.js";
import { Belt } from "./belt.js";
import { Blips } from "./blips.js";
import { Cast } from "./cast.js";
import { Effects } from "./effects.js";
import { Figures } from "./figures.js";
import { Lens } from "./lens.js";
import { Radar } from "./radar.js";
import { Standing } from "./standing.js";
import { Vitals } from "./vitals.js";

/** @typedef {import("../outdoors/outdoors.js").Parts & {cast: Cast}} Parts */

const AT_THE_WHEEL = { move: "drive", jump: "brake", use: "exit" };
const AT_THE_STICK = { move: "steer", jump: "up", sprint: "down", use: "exit" };

export class Action {
  /** @type {import("../playing/controls.js").Controls | null} */
  #controls = null;
  #parts;
  #figures;
  #belt;
  #lens;
  #cards;

  /** @param {import("../outdoors/outdoors.js").Parts} given */
  constructor({ client, scene, camera }) {
    const parts = (this.#parts = { client, scene, camera, cast: new Cast(client) });
    const effects = new Effects(parts);
    this.#belt = new Belt(parts);
    this.#lens = new Lens(parts);
    this.#figures = new Figures(parts, effects);
    const [vitals, standing, banners] = [
      new Vitals(parts),
      new Standing(parts),
      new Banners(parts),
    ];
    this.#cards = [vitals, this.#belt, standing, banners, this.#lens];
    this.element = element(
      "div",
      "ow-action",
      element("div", "ow-kit", this.#belt.element, vitals.element),
      standing.element,
      this.#lens.element,
      banners.element,
    );
    scene.layers.push(this.#lens, this.#figures, effects, new Blips(parts), new Radar(parts));
  }

  /** Call it on each welcome. @param {import("../playing/controls.js").Controls} controls */
  suitGame(controls) {
    const { cast, client } = this.#parts;
    this.#controls = controls;
    cast.suitGame();
    this.#figures.dress();
    this.#belt.suitGame(controls);
    controls.isDriving = () => Boolean(cast.vehicleOf(client.me));
  }

  update() {
    for (const card of this.#cards) card.update();
    const { cast, client } = this.#parts;
    const chassis = cast.node(cast.vehicleOf(client.me), "chassis");
    this.#controls?.reword(!chassis ? {} : chassis.climb_m_s ? AT_THE_STICK : AT_THE_WHEEL);
  }
}
