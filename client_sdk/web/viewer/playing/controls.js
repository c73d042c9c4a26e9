/** From keys, mouse, gamepad and fingers to the game's input, and the bar that shows how. */

import { Actions } from "../../index.js";
import { element, setText } from "../dom.js";
import { STEERING_SOURCES } from "./bindings.js";

/** @import { Camera } from "../camera.js" */
/** @import { Input, Key, Plan, Point } from "./bindings.js" */

const STICK_RADIUS_PX = 44;
const STICK_AIM_M = 10;
const AIMING_SOURCES = {
  aimLeft: ["PadAxis2-"],
  aimRight: ["PadAxis2+"],
  aimDown: ["PadAxis3+"],
  aimUp: ["PadAxis3-"],
};

/** An action's name, apart from those of steering and aiming. @param {Key} key */
const actionOf = (key) => `field ${key.name}`;

export class Controls {
  /** At the wheel, steering takes nothing from the throttle. */
  isDriving = () => false;
  /** Where the mouse or an aiming finger last was on the canvas. @type {Point | null} */
  #pointerPx = null;
  /** The way that the right stick last pointed, until the pointer moves. @type {Point | null} */
  #stickAim = null;
  #knob = element("div", "ow-knob");
  /** The position of each field that cycles. @type {Map<Key, {at: number, shown: Element, onPress?: () => void}>} */
  #cycles = new Map();
  /** @type {Input} */
  #last = {};
  #plan;
  #actions;

  /**
   * @param {Plan} plan
   * @param {HTMLCanvasElement} canvas
   */
  constructor(plan, canvas) {
    this.#plan = plan;
    const own = Object.fromEntries(plan.keys.map((key) => [actionOf(key), key.sources]));
    this.#actions = new Actions(
      { ...STEERING_SOURCES, ...AIMING_SOURCES, ...own },
      { target: canvas },
    );
    this.takesClick = plan.keys.some((key) => key.sources.includes("Mouse0"));
    this.takesTouch = plan.aims.length > 0;

    const hints = [
      ...(plan.steering ? [hint(["W", "A", "S", "D"], "move")] : []),
      ...plan.aims.map((aim) => hint(["Mouse"], aim.name)),
    ];
    const bar = element(
      "div",
      "ow-bindings",
      ...hints,
      ...plan.keys.map((key) => this.#buttonFor(key)),
    );
    this.element = element("div", "ow-controls", bar);
    if (plan.steering) {
      const stick = this.element.appendChild(element("div", "ow-stick", this.#knob));
      this.#actions.attachStick(stick, { radiusPx: STICK_RADIUS_PX });
    }
  }

  /** @type {(xPx: number, yPx: number) => void} */
  point(xPx, yPx) {
    this.#pointerPx = { x: xPx, y: yPx };
    this.#stickAim = null;
  }

  /** Gives a kit the key that steps through a field's values. The kit shows the choice. @type {(name: string, onPress: () => void) => void} */
  onCycle(name, onPress) {
    for (const [key, cycle] of this.#cycles) {
      if (key.name !== name) continue;
      cycle.onPress = onPress;
      cycle.shown.parentElement?.remove();
    }
  }

  /** Says what controls do just now, by their usual words. @param {Record<string, string>} words */
  reword(words) {
    for (const label of this.element.querySelectorAll("span")) {
      const { usual = "" } = label.dataset;
      setText(label, Object.hasOwn(words, usual) ? words[usual] : usual);
    }
  }

  /** Steps a field on to the next value that suits, if another does. @type {(name: string, suits: (value: any) => boolean) => void} */
  cycleTo(name, suits) {
    for (const [{ cycle: values = [], name: own }, cycle] of this.#cycles) {
      const onward = values.map((_, n) => (cycle.at + 1 + n) % values.length);
      if (own === name) cycle.at = onward.find((at) => suits(values[at])) ?? cycle.at;
    }
  }

  /**
   * The fields that differ from the last call's.
   * @param {Camera} camera
   * @param {Point} from Where the player is drawn.
   */
  changes(camera, from) {
    const [actions, { steering, aims, keys }] = [this.#actions, this.#plan];
    actions.update();
    const { x, y } = this.isDriving()
      ? { x: actions.axis("left", "right"), y: actions.axis("down", "up") }
      : actions.vector("left", "right", "down", "up");
    /** @type {Input} */
    const input = steering?.write(x, y) ?? {};
    const { stick } = actions;
    this.#knob.style.translate = `${stick.x * STICK_RADIUS_PX}px ${stick.y * STICK_RADIUS_PX}px`;

    const target = this.#target(camera, from);
    if (target) for (const aim of aims) Object.assign(input, aim.write(from, target));

    for (const key of keys) {
      const cycle = this.#cycles.get(key);
      const { name, default: rest } = key.field;
      if (cycle && key.cycle) {
        const stepOn = () => this.cycleTo(key.name, () => true);
        if (actions.pressed(actionOf(key))) (cycle.onPress ?? stepOn)();
        input[name] = key.cycle[cycle.at];
        setText(cycle.shown, String(input[name]));
      } else {
        input[name] = actions.down(actionOf(key)) ? key.value : (input[name] ?? rest);
      }
    }
    const last = this.#last;
    this.#last = input;
    return Object.fromEntries(
      Object.entries(input).filter(([name, value]) => value !== last[name]),
    );
  }

  close() {
    this.#actions.close();
    this.element.remove();
  }

  /** @type {(camera: Camera, from: Point) => Point | null} */
  #target(camera, from) {
    const tilt = this.#actions.vector("aimLeft", "aimRight", "aimDown", "aimUp");
    if (Math.hypot(tilt.x, tilt.y) > 0.3) this.#stickAim = tilt;
    if (this.#stickAim)
      return {
        x: from.x + this.#stickAim.x * STICK_AIM_M,
        y: from.y + this.#stickAim.y * STICK_AIM_M,
      };
    return this.#pointerPx && camera.toWorld(this.#pointerPx.x, this.#pointerPx.y);
  }

  /** @param {Key} key */
  #buttonFor(key) {
    const caps = key.sources.filter((source) => !/^(Pad|Touch)/.test(source));
    const made = hint(
      caps.map((source) => (source === "Mouse0" ? "Click" : source.replace(/^Key|Left$/, ""))),
      key.name,
    );
    made.className = "ow-binding ow-pressable";
    if (key.cycle) {
      this.#cycles.set(key, {
        at: key.cycle.indexOf(key.field.default),
        shown: made.appendChild(element("b", "")),
      });
    }
    this.#actions.attachButton(made, key.name);
    return made;
  }
}

/** @type {(caps: string[], what: string) => HTMLElement} */
function hint(caps, what) {
  const label = element("span", "", what.replaceAll("_", " "));
  label.dataset.usual = label.textContent;
  return element("div", "ow-binding", ...caps.map((cap) => element("kbd", "", cap)), label);
}
