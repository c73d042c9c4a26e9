import { element, setText } from "../dom.js";

const LEAST_STARS = 5;

/** The player's cash, and their wanted level: solid stars while they are seen, and hollow while not. */
export class Standing {
  #cash = element("b", "ow-cash");
  #stars = element("div", "ow-stars");
  #state = element("small", "");
  #wanted = element("div", "ow-wanted", this.#stars, this.#state);
  element = element("div", "ow-standing", this.#cash, this.#wanted);
  #cast;

  /** @param {import("./action.js").Parts} parts */
  constructor({ cast }) {
    this.#cast = cast;
    this.#stars.role = "img";
  }

  update() {
    const [cash, wanted] = [this.#cast.own("purse")?.cash, this.#cast.own("wanted")];
    setText(this.#cash, typeof cash === "number" ? `$${cash.toLocaleString("en")}` : "");
    const level = wanted?.level ?? 0;
    this.#wanted.hidden = !level;
    if (!level) return;
    this.#wanted.classList.toggle("ow-seen", wanted.is_seen);
    setText(this.#state, wanted.is_seen ? "In sight" : "Searching");
    const label = `Wanted level ${level}`;
    if (this.#stars.ariaLabel === label) return;
    this.#stars.ariaLabel = label;
    this.#stars.replaceChildren(
      ...Array.from({ length: Math.max(level, LEAST_STARS) }, (_, n) =>
        element("i", n < level ? "ow-earned" : ""),
      ),
    );
  }
}
