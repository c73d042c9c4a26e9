/** The viewer: any game, from its schema alone. docs/viewer.md is its manual. */

import { Client } from "../index.js";
import { hasAction } from "./action/loading.js";
import { Camera } from "./camera.js";
import { element } from "./dom.js";
import { Scene } from "./drawing/scene.js";
import { Surface } from "./drawing/surface.js";
import { watchGestures } from "./gestures.js";
import { Hud } from "./hud.js";
import { Meter } from "./meter.js";
import { isOutdoors } from "./outdoors/loading.js";
import { planFor } from "./playing/bindings.js";
import { Controls } from "./playing/controls.js";
import { Prediction } from "./playing/prediction.js";
import { playerName, query, showRoomInAddress, takeToken } from "./rooms/address.js";
import { hasTalk } from "./talk/loading.js";
import { Timeline } from "./timeline.js";

export { pickRoom } from "./rooms/picker.js";

/** @typedef {import("../index.js").Options} Options */
/**
 * @typedef {object} ViewerOptions
 * @property {string} [url] The server; by default, the one that this page came from.
 * @property {string} [name] The player's; by default, the page's `?name=`.
 * @property {string} [world] By default, the page's `?world=`.
 * @property {string} [code] By default, the page's `?code=`.
 * @property {Options["create"]} [create]
 * @property {Options["match"]} [match]
 * @property {string} [label]
 * @property {boolean} [listed]
 * @property {boolean} [spectate] By default, whether the page has `?spectate`.
 * @property {Options["token"]} [token] By default, the page's `#token=`.
 * @property {import("../index.js").Step | null} [step] The game's own, in place of the learned one. Null predicts nothing.
 * @property {import("./drawing/surface.js").OnDraw} [onDraw] Draws over the entities, in metres.
 */

const OPTIONS = {
  url: "string",
  name: "string",
  world: "string",
  code: "string",
  create: "object",
  match: "object",
  label: "string",
  listed: "boolean",
  spectate: "boolean",
  token: "string or function",
  step: "function",
  onDraw: "function",
};
const HUD_EVERY_MS = 125;
const LAND_WITHIN_MS = 10_000;

/**
 * Fills the window with the viewer, and joins the game.
 * @param {ViewerOptions} [options]
 * @returns {{readonly client: Client}}
 */
export function startViewer(options = {}) {
  for (const [name, value] of Object.entries(options)) {
    const wanted = new Map(Object.entries(OPTIONS)).get(name);
    if (!wanted)
      throw new RangeError(
        `startViewer has no option ${name}. It has: ${Object.keys(OPTIONS).join(", ")}.`,
      );
    if (!wanted.split(" or ").includes(typeof value) && (value ?? null) !== null)
      throw new TypeError(`${name} takes ${wanted === "object" ? "an" : "a"} ${wanted}.`);
  }
  return new Viewer(options);
}

/** The room that the options pick, or else the page's address. @param {ViewerOptions} given */
function roomChoice(given) {
  const address = query();
  const spectate = given.spectate ?? address.has("spectate");
  if (given.world ?? given.code ?? given.create ?? given.match) return { ...given, spectate };
  const code = address.get("code")?.trim();
  return {
    ...given,
    spectate,
    ...(code ? { code } : { world: given.world ?? address.get("world") ?? "" }),
  };
}

class Viewer {
  camera = new Camera();
  /** @type {Controls | null} */
  #controls = null;
  /** @type {Prediction | null} */
  #prediction = null;
  /** What the camera was last fitted to. @type {"" | "world" | "avatar"} */
  #framed = "";
  #frameAtMs = performance.now();
  #hudAtMs = -Infinity;
  /** @type {Promise<import("./outdoors/outdoors.js").Outdoors> | null} */
  #outdoors = null;
  /** @type {Promise<void> | null} */
  #talk = null;
  /** @type {Promise<import("./action/action.js").Action> | null} */
  #action = null;
  #hud;

  /** @param {ViewerOptions} options */
  constructor({ url, name, token, step, onDraw, ...given }) {
    const room = roomChoice(given);
    const isInRoom = Boolean(room.code || room.create || room.match);
    const pageToken = takeToken();
    const client = (this.client = new Client(url, {
      name: name ?? playerName(),
      ...room,
      token: token ?? pageToken,
      step: step ?? null,
      predict: step !== null,
    }));
    const { camera } = this;
    const scene = (this.scene = new Scene(client, camera));
    const meter = (this.meter = new Meter(client));
    const prediction = () => this.#prediction?.state ?? (client.step ? "the game's step" : "off");
    this.surface = new Surface({ client, scene, camera, onDraw });
    this.#hud = new Hud({ client, scene, camera, meter, prediction, isInRoom });
    this.timeline = new Timeline({ client, scene, camera });
    this.#hud.element.append(this.timeline.element);
    const root = element("div", "ow-viewer", this.surface.canvas, this.#hud.element);
    root.style.cssText = "position: fixed; inset: 0";
    document.body.prepend(root); // first, so that a page's own positioned elements lie over it

    watchGestures(this.surface.canvas, camera, {
      takesClick: () => this.#controls?.takesClick ?? false,
      takesTouch: () => this.#controls?.takesTouch ?? false,
      onAim: (xPx, yPx) => this.#controls?.point(xPx, yPx),
      onSelect: (xPx, yPx) => this.#hud.inspector.select(scene.pick(xPx, yPx)),
    });
    client.on("welcome", () => this.#welcome(step === undefined));
    if (isInRoom) client.on("welcome", () => showRoomInAddress(client));
    addEventListener("hashchange", () => takeToken() !== pageToken && location.reload());
    client.on("status", () => this.#hud.update());
    client.on("applied", (...report) => this.#prediction?.observe(...report));
    // A hidden page gets no frames, and would otherwise walk on with the keys as they last were.
    document.addEventListener("visibilitychange", () => this.#sendInput(camera));
    requestAnimationFrame(this.#onFrame);
  }

  /** @param {boolean} learns */
  #welcome(learns) {
    const { client } = this;
    if (!client.schema) return;
    if (["", "Overworld"].includes(document.title))
      document.title = `${client.gameName} · Overworld`;
    const plan = planFor(client.schema.input);
    this.scene.restyle();
    this.surface.suitGame();
    this.#controls?.close();
    this.#controls = new Controls(plan, this.surface.canvas);
    this.#prediction = learns ? new Prediction(client, plan) : null;
    this.#hud.element.append(this.#controls.element);
    this.#hud.suitGame();
    if (isOutdoors(client)) this.#outdoors ??= this.#loadOutdoors();
    this.#outdoors?.then((outdoors) => outdoors.suitGame());
    if (hasAction(client.schema)) this.#action ??= this.#loadAction();
    this.#action?.then((action) => this.#controls && action.suitGame(this.#controls));
    if (hasTalk(client)) this.#talk ??= this.#loadTalk();
    if (String(client.schema.size_m) !== String(this.camera.sizeM)) this.#framed = "";
  }

  async #loadAction() {
    const { Action } = await import("./action/action.js");
    const action = new Action(this);
    this.#hud.addOverlay(action);
    return action;
  }

  async #loadTalk() {
    const { Talk } = await import("./talk/talk.js");
    this.#hud.addOverlay(new Talk(this));
  }

  async #loadOutdoors() {
    if (this.client.assets.index("terrain"))
      this.scene.veiledUntilMs = performance.now() + LAND_WITHIN_MS;
    const { Outdoors } = await import("./outdoors/outdoors.js");
    const outdoors = new Outdoors(this);
    this.#hud.addCard(outdoors.clock);
    return outdoors;
  }

  /** @param {number} nowMs */
  #onFrame = (nowMs) => {
    requestAnimationFrame(this.#onFrame);
    const { client, camera } = this;
    const startedMs = performance.now();
    client.beginFrame(nowMs);
    const { avatar } = this.scene;
    const wanted = avatar ? "avatar" : this.#framed || "world";
    if (client.schema && this.#framed !== wanted) {
      this.#framed = wanted;
      camera.frame(client.schema.size_m, avatar ? client.viewM : Infinity);
    }
    const pose = avatar && client.drawn(avatar);
    if (pose) camera.follow(pose, Math.max(0, nowMs - this.#frameAtMs) / 1000);
    this.#frameAtMs = nowMs;
    this.#sendInput(pose ?? camera);
    this.surface.draw(nowMs, this.#hud.network.isOpen);
    if (nowMs - this.#hudAtMs >= HUD_EVERY_MS) {
      this.#hudAtMs = nowMs;
      this.#hud.update();
      this.timeline.update();
    }
    this.meter.noteFrame(startedMs, performance.now());
  };

  /** Only what changed, so that a page's own `setInput` holds. @param {{x: number, y: number}} from */
  #sendInput(from) {
    const changes = this.#controls?.changes(this.camera, from);
    if (changes && Object.keys(changes).length) this.client.setInput(changes);
  }
}
