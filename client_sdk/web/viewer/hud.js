import { element } from "./dom.js";
import { Inspector } from "./panels/inspector.js";
import { Minimap } from "./panels/minimap.js";
import { NetworkPanel } from "./panels/network.js";
import { Status } from "./panels/status.js";
import { WorldPanel } from "./panels/world.js";

/** @import { Client } from "../index.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./drawing/scene.js" */
/** @import { Meter } from "./meter.js" */

const ROOMY = "(min-width: 720px) and (min-height: 520px)";

/** @param {...import("./panels/panel.js").Panel} panels */
const dock = (...panels) => element("div", "ow-dock", ...panels.map((panel) => panel.element));

/** Everything over the canvas. A new panel joins `#panels` and a dock. */
export class Hud {
  #panels;
  #world;
  #status;
  #minimap;
  #parts;

  /** @param {{client: Client, scene: Scene, camera: Camera, meter: Meter, prediction: () => string}} parts */
  constructor(parts) {
    this.#parts = parts;
    this.inspector = new Inspector(parts.client, parts.scene);
    this.network = new NetworkPanel(parts);
    this.#world = new WorldPanel({ ...parts, select: (entity) => this.inspector.select(entity) });
    this.#panels = [this.#world, this.network, this.inspector];
    this.#status = new Status(parts.client);
    this.#minimap = new Minimap(parts);
    this.element = element(
      "div",
      "ow-hud",
      this.#status.badge,
      element("nav", "ow-toolbar", ...this.#panels.map((panel) => panel.toggle)),
      element("div", "ow-docks", dock(this.inspector), dock(this.#world, this.network)),
      this.#minimap.element,
      this.#status.notice,
    );

    // Unseen until it is styled.
    this.element.hidden = true;
    const sheet = Object.assign(element("link", ""), {
      rel: "stylesheet",
      href: new URL("viewer.css", import.meta.url).href,
    });
    sheet.addEventListener("load", () => (this.element.hidden = false));
    document.head.append(sheet);
  }

  /** Opens the world's panel if the game has something to show there that the canvas cannot. */
  suitGame() {
    const { client, scene } = this.#parts;
    const hasMap = scene.placedStyles.length > 0;
    this.element.classList.toggle("ow-mapless", !hasMap);
    if (
      !hasMap ||
      (client.schema?.types.some((type) => !type.placed) && matchMedia(ROOMY).matches)
    ) {
      this.#world.show(true);
    }
  }

  update() {
    this.#status.update();
    this.#minimap.update();
    for (const panel of this.#panels) if (panel.isOpen) panel.update();
  }
}
