import { element, setText } from "../dom.js";
import { spoken } from "../fields.js";
import { speedMS } from "./cast.js";

const LOW_SHARE = 0.3;

class Gauge {
  #fill = element("i", "");
  #number = element("b", "");

  /** @param {string} name */
  constructor(name) {
    this.element = element("div", `ow-gauge ow-${name.toLowerCase()}`, this.#fill, this.#number);
    Object.assign(this.element, { role: "meter", ariaLabel: name });
  }

  /** @param {number | undefined} points With none, it is hidden. @param {number} full */
  show(points, full) {
    this.element.hidden = points === undefined;
    if (points === undefined) return;
    const [share, shown] = [Math.min(points / full || 0, 1), String(Math.ceil(points))];
    Object.assign(this.element, { ariaValueNow: shown, ariaValueMax: String(full) });
    this.element.classList.toggle("ow-low", share < LOW_SHARE);
    this.#fill.style.width = `${100 * share}%`;
    setText(this.#number, shown);
  }
}

/** The player's health and armour, and their vehicle's speed and state. */
export class Vitals {
  #health = new Gauge("Health");
  #armour = new Gauge("Armour");
  #vehicle = new Gauge("Vehicle");
  #speed = element("b", "");
  #model = element("span", "");
  #dash = element(
    "div",
    "ow-dash",
    element("p", "", this.#speed, element("small", "", "km/h"), this.#model),
    this.#vehicle.element,
  );
  element = element("div", "ow-vitals", this.#dash, this.#health.element, this.#armour.element);
  #parts;

  /** @param {import("./action.js").Parts} parts */
  constructor(parts) {
    this.#parts = parts;
  }

  update() {
    const { cast, client } = this.#parts;
    const vehicle = cast.vehicleOf(client.me);
    const health = vehicle === client.me ? null : cast.own("health");
    this.element.hidden = !health && !vehicle;
    this.#health.show(health?.points, health?.full);
    this.#armour.show(health?.armour || undefined, health?.full);
    this.#dash.hidden = !vehicle;
    if (!vehicle) return;
    const state = cast.node(vehicle, "health");
    this.#vehicle.show(state?.points, state?.full);
    setText(this.#speed, String(Math.round(3.6 * speedMS(vehicle))));
    setText(this.#model, spoken(cast.node(vehicle, "chassis").model));
  }
}
