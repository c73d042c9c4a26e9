import { button, element, Rows, setText } from "../dom.js";
import { HELD_COLOR, SCOPE_COLOR, SERVER_COLOR } from "../drawing/network.js";
import { Panel } from "./panel.js";

/** @import { Client } from "../../index.js" */
/** @import { Meter } from "../meter.js" */
/** @import { Scene } from "../drawing/scene.js" */

const MOST_ADDED_MS = 1000;

/** The link's figures, and ways to make it worse. While it is open, the canvas shows its marks. */
export class NetworkPanel extends Panel {
  #rows = new Rows();
  #added = element("span", "");
  #slider = element("input", "");
  #parts;

  /** @param {{client: Client, scene: Scene, meter: Meter, prediction: () => string}} parts */
  constructor(parts) {
    super("Network");
    this.#parts = parts;
    const slider = Object.assign(this.#slider, {
      type: "range",
      min: 0,
      max: MOST_ADDED_MS,
      step: 10,
      value: 0,
    });
    slider.addEventListener("input", () => {
      parts.client.addedLatencyMs = slider.valueAsNumber;
      this.update();
    });
    this.body.append(
      this.#rows.element,
      element(
        "label",
        "ow-slider",
        element("div", "ow-row", element("span", "", "Added latency"), this.#added),
        slider,
      ),
      button("Drop the link", () => parts.client.dropLink(), "ow-wide"),
    );
  }

  /** @override */
  update() {
    const { client, scene, meter, prediction } = this.#parts;
    const held = client.world.all().filter((entity) => entity.authorityId).length;
    this.#slider.valueAsNumber = client.addedLatencyMs;
    setText(this.#added, `${client.addedLatencyMs} ms`);
    this.#rows.show([
      { name: "Round trip", value: roundTrip(client) },
      { name: "Received", value: `${(meter.bytesPerS / 1000).toFixed(1)} kB/s` },
      { name: "Prediction", value: prediction() },
      { name: "Corrections", value: String(client.corrections) },
      { name: "Resumes", value: String(client.resumes) },
      {
        name: "Decode + draw",
        value: `${meter.decodeMs.toFixed(1)} + ${meter.drawMs.toFixed(1)} ms`,
      },
      {
        name: "In scope",
        value: client.world.entityCount.toLocaleString("en"),
        color: SCOPE_COLOR,
      },
      { name: "Held by clients", value: held.toLocaleString("en"), color: HELD_COLOR },
      { name: "Server position", value: gapToServer(client, scene), color: SERVER_COLOR },
    ]);
  }
}

/** @param {Client} client */
export function roundTrip({ roundTripS }) {
  return roundTripS === null ? "–" : `${Math.round(roundTripS * 1000)} ms`;
}

/** @type {(client: Client, scene: Scene) => string} */
function gapToServer(client, { avatar }) {
  if (!avatar) return "–";
  const [drawn, server] = [client.drawn(avatar), client.serverPose(avatar)];
  return `${Math.hypot(drawn.x - server.x, drawn.y - server.y).toFixed(2)} m off`;
}
