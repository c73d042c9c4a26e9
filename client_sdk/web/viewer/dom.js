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

/**
 * Leaves equal text alone, so that a selection in it survives.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} [value] A row without one is a heading.
 * @property {string} [color] Of a dot before the name.
 * @property {() => void} [onPress]
 */

/** A list of names and values that is brought up to date in place. */
export class Rows {
  element = element("div", "ow-rows");
  /** @type {Row[]} */
  #rows = [];

  /** @param {Row[]} rows */
  show(rows) {
    this.#rows = rows;
    const lines = this.element.children;
    while (lines.length > rows.length) lines[rows.length]?.remove();
    rows.forEach((row, index) => {
      const line = /** @type {HTMLElement} */ (lines[index] ?? this.#addLine(index));
      line.className = row.value === undefined ? "ow-heading" : "ow-row";
      line.classList.toggle("ow-dotted", Boolean(row.color));
      line.style.setProperty("--dot", row.color ?? "");
      line.role = row.onPress ? "button" : null;
      if (row.onPress) line.tabIndex = 0;
      else line.removeAttribute("tabindex");
      setText(/** @type {Element} */ (line.firstChild), row.name);
      setText(/** @type {Element} */ (line.lastChild), row.value ?? "");
    });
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
