/** The layers for the terrain, props and sky kits, and for disturbances. */

import { Ground } from "../../terrain/index.js";
import { Caves } from "./caves.js";
import { Clock } from "./clock.js";
import { Dummies } from "./dummies.js";
import { Fading } from "./fading.js";
import { Land } from "./land.js";
import { Light } from "./light.js";
import { PropPainter } from "./props.js";
import { Rings } from "./rings.js";
import { Sky } from "./sky.js";
import { Weather } from "./weather.js";

/** @typedef {{client: import("../../index.js").Client, scene: import("../drawing/scene.js").Scene, camera: import("../camera.js").Camera}} Parts */

const RETRY_MS = 10_000;

export class Outdoors {
  /** Those that last from one welcome to the next. */
  #lasting;
  /** @type {import("../drawing/layer.js").Layer[]} */
  #layers = [];
  /** @type {string | null | undefined} */
  #index;
  #parts;

  /** @param {Parts} parts */
  constructor(parts) {
    this.#parts = parts;
    const sky = new Sky(parts.client);
    const caves = new Caves(parts);
    const [light, weather] = [new Light(parts, sky, caves), new Weather(parts, sky, caves)];
    this.#lasting = [caves, new Fading(parts), light, weather, new Rings(parts)];
    this.clock = new Clock(parts, sky);
  }

  /** Call it on each welcome, since a restarted server may have other land. */
  async suitGame() {
    const { client } = this.#parts;
    const index = client.assets.index("terrain");
    if (index === this.#index) return;
    this.#index = index;
    this.#show(null);
    try {
      const ground = await Ground.open(client);
      if (index === this.#index) this.#show(ground);
    } catch (error) {
      console.warn("Overworld: going on without the land.", String(error));
      [this.#index, this.#parts.scene.veiledUntilMs] = [undefined, 0];
      setTimeout(() => client.status === "closed" || this.suitGame(), RETRY_MS);
    }
  }

  /** @param {Ground | null} ground */
  #show(ground) {
    const { client, scene } = this.#parts;
    const dummies = ground && new Dummies(client, ground);
    const others = scene.layers.filter((layer) => !this.#layers.includes(layer));
    this.#layers = [
      ...(ground && dummies
        ? [new Land(this.#parts, ground), new PropPainter(this.#parts, ground, dummies)]
        : []),
      ...this.#lasting,
    ];
    Object.assign(scene, { ground, props: dummies, layers: [...this.#layers, ...others] });
  }
}
