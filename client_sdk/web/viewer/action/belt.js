import { isTyping } from "../../input/devices.js";
import { button, element, setText } from "../dom.js";
import { spoken } from "../fields.js";

/** @import { Controls } from "../playing/controls.js" */

const FIELD = "weapon";

/** The weapon in hand, its rounds, and a button and a number key for each that is carried. */
export class Belt {
  #name = element("span", "");
  #loaded = element("b", "");
  #spare = element("small", "");
  #slots = element("div", "ow-slots");
  element = element(
    "div",
    "ow-belt",
    this.#slots,
    element("p", "", this.#name, this.#loaded, this.#spare),
  );
  /** The game's weapons, in the order that its input counts them. @type {{name: string, magazine: number}[]} */
  #table = [];
  /** @type {string[]} */
  #carried = [];
  /** @type {Controls | null} */
  #controls = null;
  #parts;

  /** @param {import("./action.js").Parts} parts */
  constructor(parts) {
    this.#parts = parts;
    addEventListener("keydown", (event) => {
      const digit = /^Digit([1-9])$/.exec(event.code)?.[1];
      const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
      if (digit && isPlain && !isTyping()) this.#draw(Number(digit) - 1);
    });
  }

  /** @param {Controls} controls */
  async suitGame(controls) {
    const { assets } = this.#parts.client;
    const index = assets.index("weapons");
    [this.#controls, this.#table] = [controls, []];
    controls.onCycle(FIELD, () => this.#draw((this.#held + 1) % this.#carried.length));
    try {
      if (index) this.#table = JSON.parse(new TextDecoder().decode(await assets.get(index)));
    } catch (error) {
      console.warn("Overworld: going on without the list of weapons.", String(error));
    }
  }

  get #held() {
    return this.#carried.indexOf(this.#parts.cast.own("arms")?.weapon);
  }

  /** The server acts on a change of the field, and counts round the belt. @param {number} slot */
  #draw(slot) {
    const { length } = this.#carried;
    if (slot < length && slot !== this.#held)
      this.#controls?.cycleTo(FIELD, (value) => value % length === slot);
  }

  update() {
    const { cast } = this.#parts;
    const [arms, belt] = [cast.own("arms"), cast.own("belt")];
    const ammo = belt?.carried.get(arms.weapon);
    this.#offer(this.#table.map(({ name }) => name).filter((name) => belt?.carried.has(name)));
    this.element.hidden = !ammo;
    if (!ammo) return;
    const listed = this.#table.find(({ name }) => name === arms.weapon);
    const takesAmmo = listed ? listed.magazine > 0 : ammo.loaded + ammo.spare > 0;
    setText(this.#name, belt.is_reloading ? "reloading" : spoken(arms.weapon));
    setText(this.#loaded, takesAmmo ? String(ammo.loaded) : "");
    setText(this.#spare, takesAmmo ? `/ ${ammo.spare}` : "");
    this.element.classList.toggle("ow-low", takesAmmo && !ammo.loaded);
    for (const [slot, each] of [...this.#slots.children].entries())
      each.ariaPressed = String(slot === this.#held);
  }

  /** @param {string[]} carried */
  #offer(carried) {
    if (JSON.stringify(carried) === JSON.stringify(this.#carried)) return;
    this.#carried = carried;
    const slots = carried.map((name, slot) => {
      const made = button(spoken(name), () => this.#draw(slot));
      if (slot < 9) made.prepend(element("kbd", "", String(slot + 1)));
      return made;
    });
    this.#slots.replaceChildren(...(slots.length > 1 ? slots : []));
  }
}
