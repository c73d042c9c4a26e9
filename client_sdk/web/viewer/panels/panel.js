import { button, element } from "../dom.js";

/** A card in the dock, with a button in the toolbar that opens it. A subclass fills `body`. */
export class Panel {
  body = element("div", "ow-body");
  #isOffered = true;

  /** @param {string} title */
  constructor(title) {
    this.heading = element("h2", "", title);
    const close = button("×", () => this.show(false), "ow-close");
    close.ariaLabel = `Close ${title}`;
    this.element = element(
      "section",
      "ow-card ow-panel",
      element("header", "", this.heading, close),
      this.body,
    );
    this.element.ariaLabel = title;
    this.element.hidden = true;
    this.toggle = button(title, () => this.show(!this.isOpen));
    this.toggle.ariaPressed = "false";
  }

  get isOpen() {
    return !this.element.hidden;
  }

  /** @param {boolean} isOpen */
  show(isOpen) {
    this.element.hidden = !isOpen;
    this.toggle.ariaPressed = String(isOpen);
    if (!isOpen) return;
    this.update();
    this.element.scrollIntoView({ block: "nearest" });
  }

  /** Whether the game has a use for it. @param {boolean} isOffered */
  offer(isOffered) {
    this.#isOffered = isOffered;
    this.toggle.hidden = !isOffered;
    if (!isOffered) this.show(false);
  }

  /** A pinned panel is part of the page, and cannot be closed. @param {boolean} isPinned */
  pin(isPinned) {
    this.element.classList.toggle("ow-pinned", isPinned);
    this.toggle.hidden = isPinned || !this.#isOffered;
    if (isPinned && this.#isOffered) this.show(true);
  }

  /** Called several times a second while it is open. */
  update() {}
}
