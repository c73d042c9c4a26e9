/** What the panels are built from. A string is always a text node, and never markup. */

import { element, setText } from "../../../client_sdk/web/viewer/dom.js";
import { distinctColor } from "../../../client_sdk/web/viewer/palette.js";

export { button, element, setText } from "../../../client_sdk/web/viewer/dom.js";
export { distinctColor } from "../../../client_sdk/web/viewer/palette.js";

export const SERVER_COLOR = "#71829f";

/** @param {import("./api.js").Overview} overview */
export function typeColors(overview) {
  return overview.types.map((type, index) => type.color ?? distinctColor(index));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {number} count */
export function bytes(count) {
  if (count < 1000) return `${Math.round(count)} B`;
  return count < 1e6 ? `${(count / 1e3).toFixed(1)} kB` : `${(count / 1e6).toFixed(2)} MB`;
}

/** A cleared canvas's context, in CSS pixels. @param {HTMLElement} target */
export function freshContext(target) {
  const canvas = /** @type {HTMLCanvasElement} */ (target);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  return context;
}

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} [value]
 * @property {number} [depth]
 * @property {string} [kind] Its classes.
 * @property {string} [color]
 * @property {number} [share] How much of its bar is filled.
 * @property {() => void} [onPress]
 */

/**
 * Brings a list up to date in place, so that focus and selected text survive.
 * @param {HTMLElement} list
 * @param {Row[]} rows
 */
export function showRows(list, rows) {
  while (list.children.length > rows.length) list.lastChild?.remove();
  while (list.children.length < rows.length) {
    list.append(element("div", "", element("span", ""), element("span", "")));
  }
  rows.forEach((row, index) => {
    const line = /** @type {HTMLElement} */ (list.children[index]);
    line.className = `row ${row.kind ?? ""}`;
    line.style.setProperty("--depth", `${row.depth ?? 0}`);
    line.style.setProperty("--color", row.color ?? "");
    line.style.setProperty("--share", `${Math.min(100, (row.share ?? 0) * 100)}%`);
    line.role = row.onPress ? "button" : null;
    setPress(line, row.onPress);
    setText(/** @type {Element} */ (line.firstChild), row.name);
    setText(/** @type {Element} */ (line.lastChild), row.value ?? "");
  });
}

/** @param {HTMLElement} target @param {(() => void) | undefined} onPress */
export function setPress(target, onPress) {
  if (onPress) target.tabIndex = 0;
  else target.removeAttribute("tabindex");
  target.onclick = onPress ?? null;
  target.onkeydown = (event) => void (event.key === "Enter" && onPress?.());
}
