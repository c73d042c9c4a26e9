/** The controls of a replay. It steers with ordinary commands, and draws what the server reports. */

import { button, element, setText } from "./dom.js";

/** @import { Client } from "../index.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./drawing/scene.js" */
/** @typedef {{tick: number, first_tick: number, last_tick: number, speed: number, paused: boolean, following: number}} Playhead */
/** @typedef {{tick: number, kind: string, text: string}} Marker */

const PLAYHEAD_EVENT = "$playhead";
const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16];
const SKIP_S = 5;
const MOST_MARKERS = 10_000;
const MARKER_PLACES = 120; // along the track; markers that share one share a button
const MOST_LINES_IN_A_TIP = 6;

export class Timeline {
  /** Null unless the server is playing a recording. @type {Playhead | null} */
  playhead = null;
  #play = button("", () => this.#toggle(), "ow-play");
  #clock = element("span", "ow-clock");
  #caption = element("span", "ow-caption");
  #slider = Object.assign(element("input", ""), { type: "range", ariaLabel: "Position" });
  #flags = element("div", "ow-flags");
  #speed = element("select", "", ...SPEEDS.map((times) => new Option(`${times}×`, `${times}`)));
  #follow = button("Follow", () => this.#toggleFollow());
  element = element(
    "section",
    "ow-card ow-timeline",
    element("div", "ow-track", this.#flags, this.#slider),
    element("footer", "", this.#play, this.#clock, this.#caption, this.#speed, this.#follow),
  );
  /** @type {Marker[]} */
  #markers = [];
  /** Where the user has asked to be, until the server has answered. @type {number | null} */
  #wantedTick = null;
  #isSeeking = false;
  #framed = "";
  #client;
  #scene;
  #camera;

  /** @param {{client: Client, scene: Scene, camera: Camera}} parts */
  constructor({ client, scene, camera }) {
    this.#camera = camera;
    this.#client = client;
    this.#scene = scene;
    this.element.hidden = true;
    this.element.ariaLabel = "Timeline";
    this.#speed.ariaLabel = "Speed";
    this.#speed.addEventListener("change", () => {
      this.#send("Speed", { times: Number(this.#speed.value) });
      this.#speed.blur();
    });
    this.#slider.addEventListener("input", () => this.#seek(this.#slider.valueAsNumber));
    addEventListener("keydown", (event) => this.#onKey(event));
    client.on("welcome", () => {
      if (!client.schema?.events.some(({ name }) => name === PLAYHEAD_EVENT)) this.playhead = null;
      this.update();
    });
    client.on("event", PLAYHEAD_EVENT, (event) => {
      const before = this.playhead;
      const now = (this.playhead = /** @type {Playhead} */ (/** @type {unknown} */ (event)));
      if (now.speed !== before?.speed) this.#speed.value = `${now.speed}`;
      if (now.last_tick !== before?.last_tick) this.#loadMarkers(now);
      this.update();
    });
  }

  update() {
    const { playhead } = this;
    this.element.hidden = !playhead;
    if (!playhead) return;
    const tick = this.#wantedTick ?? playhead.tick;
    const { first_tick: min, last_tick: max } = playhead;
    Object.assign(this.#slider, { min, max, value: tick, ariaValueText: this.#time(tick) });
    this.#play.ariaLabel = this.#play.title = playhead.paused ? "Play" : "Pause";
    setText(this.#clock, `${this.#time(tick)} / ${this.#time(max)}`);
    const latest = this.#markers.filter((marker) => marker.tick <= tick).at(-1);
    setText(this.#caption, `tick ${tick}${latest ? ` · ${worded(latest)}` : ""}`);
    this.#follow.ariaPressed = String(Boolean(playhead.following));
    this.#follow.disabled = !(playhead.following || this.#scene.selected);
    this.#follow.title = this.#follow.disabled ? "Select an entity to follow it" : "";
    this.#frame();
  }

  /** Fits the camera when following starts or ends, and once the canvas has made room for this. */
  #frame() {
    const { schema, viewM } = this.#client;
    const { avatar } = this.#scene;
    const wanted = `${avatar?.id} ${this.#camera.heightPx < innerHeight}`;
    if (!schema || wanted === this.#framed) return;
    this.#framed = wanted;
    this.#camera.frame(schema.size_m, avatar ? viewM : Infinity);
    this.#camera.isFollowing = true;
  }

  /** @param {number} tick */
  #time(tick) {
    const ticks = tick - (this.playhead?.first_tick ?? 0);
    const tenths = Math.floor((10 * ticks) / (this.#client.schema?.tick_hz ?? 1));
    return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
  }

  /**
   * A link that has closed is the status panel's to report.
   * @type {(name: string, fields?: Record<string, unknown>) => Promise<any>}
   */
  #send(name, fields) {
    return this.#client.command(name, fields).catch(() => null);
  }

  #toggle() {
    this.#send(this.playhead?.paused ? "Play" : "Pause");
  }

  #toggleFollow() {
    const id = this.#scene.selected?.id ?? 0;
    this.#send("Follow", { id: id === this.playhead?.following ? 0 : id });
  }

  /** One at a time, so that a drag does not queue up seeks. @param {number} tick */
  async #seek(tick) {
    if (!this.playhead) return;
    const { first_tick: min, last_tick: max } = this.playhead;
    this.#wantedTick = Math.min(Math.max(Math.round(tick), min), max);
    this.update();
    if (this.#isSeeking) return;
    this.#isSeeking = true;
    for (let sent = -1; sent !== this.#wantedTick;) {
      await this.#send("Seek", { tick: (sent = this.#wantedTick) });
    }
    [this.#isSeeking, this.#wantedTick] = [false, null];
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { playhead } = this;
    const target = event.target instanceof Element ? event.target : document.body;
    const isTyping = target !== this.#slider && target.matches("input, select, textarea");
    const isPressing = event.key === " " && target.matches("button");
    if (!playhead || isTyping || isPressing || event.ctrlKey || event.metaKey || event.altKey)
      return;
    const skip = SKIP_S * (this.#client.schema?.tick_hz ?? 1);
    const ticks = { ArrowLeft: -skip, ArrowRight: skip, ",": -1, ".": 1 }[event.key];
    if (ticks) {
      if (Math.abs(ticks) === 1 && !playhead.paused) this.#send("Pause");
      this.#seek((this.#wantedTick ?? playhead.tick) + ticks);
    } else if ([" ", "k"].includes(event.key) && !event.repeat) this.#toggle();
    else return;
    event.preventDefault();
  }

  /** @param {Playhead} playhead */
  async #loadMarkers({ first_tick: min, last_tick: max }) {
    /** @type {Marker[]} */
    const markers = [];
    while (markers.length < MOST_MARKERS) {
      const page = await this.#send("Markers", { start: markers.length });
      if (!page?.length) break;
      markers.push(...page);
    }
    /** @type {Marker[][]} */
    const places = [];
    const share = (/** @type {number} */ tick) => (tick - min) / Math.max(max - min, 1);
    for (const marker of (this.#markers = markers))
      (places[Math.floor(share(marker.tick) * MARKER_PLACES)] ??= []).push(marker);
    this.#flags.replaceChildren();
    places.forEach((group) => {
      const first = group.find(({ kind }) => kind === "mark" || kind === "gap") ?? group[0];
      const flag = button("", () => this.#seek(first.tick));
      const lines = [first, ...group.filter((marker) => marker !== first)];
      const tips = lines.slice(0, MOST_LINES_IN_A_TIP).map(worded);
      if (lines.length > tips.length) tips.push(`and ${lines.length - tips.length} more`);
      flag.title = flag.ariaLabel = `${this.#time(first.tick)} ${tips.join("\n")}`;
      flag.dataset.kind = first.kind;
      flag.style.left = `${100 * share(first.tick)}%`;
      this.#flags.append(flag);
    });
    this.update();
  }
}

/** @param {Marker} marker */
function worded({ kind, text }) {
  return kind === "join" ? `${text} joined` : kind === "leave" ? `${text} left` : text;
}
