// Turns the browser's events and gamepads into sources.

/** @typedef {import("./sources.js").Sources} Sources */
/** @typedef {{active: boolean, originX: number, originY: number, x: number, y: number}} Stick */

const NOT_FOR_TEXT = [
  "button",
  "checkbox",
  "color",
  "file",
  "image",
  "radio",
  "range",
  "reset",
  "submit",
];
const STICK = ["StickLeft", "StickRight", "StickUp", "StickDown"];
const MOUSE_BITS = [1, 4, 2, 8, 16];
const PIXELS_PER_WHEEL_UNIT = [1, 16, 400];

/** Whether the focus is in something that takes text. */
export function isTyping() {
  /** @type {any} */
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  if (element?.tagName === "INPUT") return !NOT_FOR_TEXT.includes(element.type);
  return ["TEXTAREA", "SELECT"].includes(element?.tagName) || Boolean(element?.isContentEditable);
}

/** @type {(sources: Sources, claims: (source: string) => boolean, signal: AbortSignal) => void} */
export function watchKeyboard(sources, claims, signal) {
  /** @param {KeyboardEvent} event */
  const down = (event) => {
    if (isTyping() || event.metaKey) return;
    const isShortcut = ["Control", "Alt"].some(
      (key) => event.getModifierState(key) && !claims(`${key}Left`) && !claims(`${key}Right`),
    );
    if (isShortcut) return;
    if (claims(event.code)) event.preventDefault();
    if (!event.repeat) sources.set(event.code, 1);
  };
  /** @param {KeyboardEvent} event */
  const up = (event) => {
    sources.set(event.code, 0);
    // macOS reports no key that comes up while Command is down.
    if (event.key === "Meta") sources.release((source) => !/^(Mouse|Pad|Stick|Touch)/.test(source));
  };
  window.addEventListener("keydown", down, { signal });
  window.addEventListener("keyup", up, { signal, capture: true });
}

/**
 * @param {Sources} sources
 * @param {HTMLElement} target
 * @param {{x: number, y: number, wheel: number}} mouse kept up to date
 * @param {(source: string) => boolean} claims
 * @param {AbortSignal} signal
 */
export function watchMouse(sources, target, mouse, claims, signal) {
  /** A second button comes as a move, so every event is read for all of them. @param {PointerEvent} event */
  const follow = (event) => {
    const { left, top } = target.getBoundingClientRect();
    [mouse.x, mouse.y] = [event.clientX - left, event.clientY - top];
    if (event.pointerType === "touch") return;
    const isInside = event.composedPath().includes(target);
    MOUSE_BITS.forEach((bit, button) => {
      if (!(event.buttons & bit)) sources.set(`Mouse${button}`, 0);
      else if (isInside && event.button === button) sources.set(`Mouse${button}`, 1);
    });
  };
  /** @param {WheelEvent} event */
  const turn = (event) => {
    if (!event.deltaY) return;
    const source = event.deltaY < 0 ? "WheelUp" : "WheelDown";
    if (claims(source)) event.preventDefault();
    mouse.wheel += event.deltaY * PIXELS_PER_WHEEL_UNIT[event.deltaMode];
    sources.set(source, 1);
    sources.set(source, 0);
  };
  for (const type of /** @type {const} */ ([
    "pointerdown",
    "pointermove",
    "pointerup",
    "pointercancel",
  ])) {
    window.addEventListener(type, follow, { signal, capture: true });
  }
  target.addEventListener("wheel", turn, { signal, passive: false });
  target.addEventListener("contextmenu", (event) => claims("Mouse2") && event.preventDefault(), {
    signal,
  });
}

/** Reads every gamepad as one. @type {(sources: Sources, deadZone: number) => void} */
export function pollGamepads(sources, deadZone) {
  /** @type {number[]} */
  const buttons = [];
  /** @type {number[]} */
  const axes = [];
  for (const pad of gamepads()) {
    pad?.buttons.forEach(({ value }, at) => (buttons[at] = Math.max(buttons[at] ?? 0, value)));
    pad?.axes.forEach(
      (value, at) => (axes[at] = Math.abs(axes[at] ?? 0) > Math.abs(value) ? axes[at] : value),
    );
  }
  if (!buttons.length && !axes.length) sources.release((source) => source.startsWith("Pad"));
  buttons.forEach((value, at) =>
    sources.set(`Pad${at}`, Math.max(0, (value - deadZone) / (1 - deadZone))),
  );
  for (let at = 0; at < axes.length; at += 2) {
    const names = [`PadAxis${at}-`, `PadAxis${at}+`, `PadAxis${at + 1}-`, `PadAxis${at + 1}+`];
    sources.setStick(names, axes[at], axes[at + 1] ?? 0, deadZone);
  }
}

function gamepads() {
  try {
    return navigator.getGamepads();
  } catch {
    // It is missing or forbidden on some pages, such as those in a frame.
    return [];
  }
}

/**
 * Follows one finger at a time, from where it lands on an element until it lifts.
 * @param {HTMLElement} element
 * @param {(event: PointerEvent | null, isFirst: boolean) => void} moved gets null when the finger lifts
 * @param {AbortSignal} signal
 */
export function watchFinger(element, moved, signal) {
  /** @type {number | null} */
  let finger = null;
  const lift = () => {
    finger = null;
    moved(null, false);
  };
  /** @param {PointerEvent} event */
  const land = (event) => {
    if (finger !== null) return;
    finger = event.pointerId;
    moved(event, true);
  };
  element.style.touchAction = "none";
  element.addEventListener("pointerdown", land, { signal });
  window.addEventListener(
    "pointermove",
    (event) => event.pointerId === finger && moved(event, false),
    { signal },
  );
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    window.addEventListener(type, (event) => event.pointerId === finger && lift(), {
      signal,
      capture: true,
    });
  }
  window.addEventListener("blur", lift, { signal });
}

/** @type {(sources: Sources, stick: Stick, radiusPx: number, deadZone: number) => Parameters<typeof watchFinger>[1]} */
export const stickMover = (sources, stick, radiusPx, deadZone) => (event, isFirst) => {
  if (event && isFirst) [stick.originX, stick.originY] = [event.clientX, event.clientY];
  const [dx, dy] = event ? [event.clientX - stick.originX, event.clientY - stick.originY] : [0, 0];
  const reachPx = Math.max(radiusPx, Math.hypot(dx, dy));
  Object.assign(stick, { active: Boolean(event), x: dx / reachPx, y: dy / reachPx });
  sources.setStick(STICK, stick.x, stick.y, deadZone);
};
