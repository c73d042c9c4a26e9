/** Building elements. A string is always a text node, so nothing that a player writes is markup. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} onPress
 * @param {string} [className]
 */
export function button(text, onPress, className = "") {
  const made = element("button", className, text);
  made.type = "button";
  made.addEventListener("click", (event) => {
    // After a click with the mouse, Space must go to the game and not press this again.
    if (event.detail) made.blur();
    onPress();
  });
  return made;
}

/** A form's own button. @param {string} text */
export function submit(text) {
  return Object.assign(
    button(text, () => {}, "ow-primary"),
    { type: "submit" },
  );
}

/** @type {Promise<unknown> | undefined} */
let styled;

/** Keeps an element unseen until the style sheet has loaded. @param {HTMLElement} target */
export function whenStyled(target) {
  styled ??= new Promise((resolve) => {
    const href = new URL("viewer.css", import.meta.url).href;
    const sheet = Object.assign(element("link", ""), { rel: "stylesheet", href });
    sheet.addEventListener("load", resolve);
    document.head.append(sheet);
  });
  target.hidden = true;
  styled.then(() => (target.hidden = false));
  return target;
}

/**
 * Leaves equal text alone, so that a selection in it survives.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** One item of a list or a map. @typedef {{text: string, color?: string, onPress?: () => void}} Chip */
/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} [value] A row without one is a heading.
 * @property {string} [color] Of a dot before the name.
 * @property {() => void} [onPress]
 * @property {Chip[]} [chips] In place of the value.
 * @property {boolean} [isTitle] Whether the rows that follow belong to it.
 */

/** A list of names and values that is brought up to date in place. */
export class Rows {
  element = element("div", "ow-rows");
  /** @type {Row[]} */
  #rows = [];
  /** What each cell shows. @type {WeakMap<Element, string>} */
  #prints = new WeakMap();

  /** @param {Row[]} rows */
  show(rows) {
    this.#rows = rows;
    const lines = this.element.children;
    while (lines.length > rows.length) lines[rows.length]?.remove();
    rows.forEach((row, index) => {
      const line = /** @type {HTMLElement} */ (lines[index] ?? this.#addLine(index));
      line.className = row.value === undefined ? "ow-heading" : "ow-row";
      line.classList.toggle("ow-title", Boolean(row.isTitle));
      line.classList.toggle("ow-dotted", Boolean(row.color));
      line.style.setProperty("--dot", row.color ?? "");
      line.role = row.onPress ? "button" : null;
      if (row.onPress) line.tabIndex = 0;
      else line.removeAttribute("tabindex");
      setText(/** @type {Element} */ (line.firstChild), row.name);
      this.#showValue(/** @type {HTMLElement} */ (line.lastChild), row, index);
    });
  }

  /** Equal chips are left alone, so that a press on one survives. @type {(cell: HTMLElement, row: Row, index: number) => void} */
  #showValue(cell, { value = "", chips = [] }, index) {
    const print = JSON.stringify([
      value,
      chips.map((chip) => [chip.text, chip.color, !chip.onPress]),
    ]);
    if (this.#prints.get(cell) === print) return;
    this.#prints.set(cell, print);
    cell.className = chips.length ? "ow-chips" : "";
    const made = chips.map(({ text, color, onPress }, at) => {
      const press = () => {
        for (const other of this.element.querySelectorAll("[aria-pressed]"))
          other.ariaPressed = null;
        chip.ariaPressed = "true";
        this.#rows[index]?.chips?.[at]?.onPress?.();
      };
      /** @type {HTMLElement} */
      const chip = onPress ? button(text, press) : element("span", "", text);
      chip.style.setProperty("--dot", color ?? "");
      return chip;
    });
    cell.replaceChildren(...(chips.length ? made : [value]));
  }

  /** @param {number} index */
  #addLine(index) {
    const line = element("div", "", element("span", ""), element("span", ""));
    const press = () => this.#rows[index]?.onPress?.();
    line.addEventListener("click", press);
    line.addEventListener("keydown", (event) => event.key === "Enter" && press());
    return this.element.appendChild(line);
  }
}
