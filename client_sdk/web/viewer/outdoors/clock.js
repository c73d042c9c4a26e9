import { element, setText } from "../dom.js";

const DAY_S = 86_400;

/** The time, the weather and the district, at the top of the screen. */
export class Clock {
  #time = element("b", "");
  #detail = element("span", "ow-detail");
  element = element("div", "ow-card ow-sky", this.#time, this.#detail);
  #scene;
  #sky;

  /** @param {import("./outdoors.js").Parts} parts @param {import("./sky.js").Sky} sky */
  constructor({ scene }, sky) {
    this.#scene = scene;
    this.#sky = sky;
    this.element.hidden = true;
  }

  update() {
    const [{ ground, avatar }, { calendar, timeS }] = [this.#scene, this.#sky];
    const details = [];
    if (calendar) {
      const { weather, air, clock } = calendar;
      const day = `${clock.season}, day ${Math.floor(timeS / DAY_S) + 1}`;
      details.push(`${weather.name}, ${Math.round(air.temperature_c) + 0} °C`, day);
    }
    const at = avatar?.transform;
    if (at && ground?.isReady(at.x, at.y) && ground.manifest.districts.length > 1)
      details.push(ground.district(at.x, at.y));
    setText(
      this.#time,
      calendar ? new Date((timeS % DAY_S) * 1000).toISOString().slice(11, 16) : "",
    );
    setText(this.#detail, details.join(" · ").replaceAll("_", " "));
    this.element.hidden = !details.length;
  }
}
