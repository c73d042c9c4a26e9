/** What is over in a moment: tracers, swings, hits and explosions. */

import { picture, scatter } from "../outdoors/tiling.js";

/** @import { Entity, GameEvent } from "../../index.js" */
/** @typedef {{kind: keyof typeof LASTS_MS, x: number, y: number, dx: number, dy: number, atMs: number}} Effect */

const LASTS_MS = { tracer: 160, swing: 200, sparks: 260, blood: 380, blast: 900 };
const MOST_EFFECTS = 256;
const SWING_M = 2.5; // a shot that goes no further is a blow
const BLAST_M = 7;
const AIM_MS = 900;
const PAIN_MS = 500;

/** A round patch of light that fades to its edge. @param {string} rgb */
export const halo = (rgb) =>
  picture(64, (context) => {
    const fill = context.createRadialGradient(32, 32, 0, 32, 32, 32);
    for (let n = 0; n <= 4; n++) fill.addColorStop(n / 4, `rgb(${rgb} / ${(1 - n / 4) ** 1.6})`);
    context.fillStyle = fill;
    context.fillRect(0, 0, 64, 64);
  });

/** @type {(context: CanvasRenderingContext2D, image: CanvasImageSource, x: number, y: number, radius: number) => void} */
export const drawHalo = (context, image, x, y, radius) =>
  context.drawImage(image, x - radius, y - radius, 2 * radius, 2 * radius);

export class Effects {
  /** @type {Effect[]} */
  effects = [];
  /** Disturbances that are seen for what they are, and need no ring. */
  hushes = ["gunshot", "explosion", "assault", "murder", "crash", "siren", "vandalism"];
  /** @type {WeakMap<Entity, {heading: number, atMs: number}>} */
  #aims = new WeakMap();
  #hurtAtMs = -Infinity;
  #halos = { fire: halo("255 150 40"), flash: halo("255 244 200"), smoke: halo("30 28 28") };
  #pain = picture(32, (context) => {
    const fill = context.createRadialGradient(16, 16, 9, 16, 16, 23);
    fill.addColorStop(0, "rgb(190 0 10 / 0)");
    fill.addColorStop(1, "rgb(190 0 10 / 0.8)");
    context.fillStyle = fill;
    context.fillRect(0, 0, 32, 32);
  });
  #parts;

  /** @param {import("./action.js").Parts} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.client.on("event", (event) => {
      if (event.typeName === "Shot" && "to_x" in event) this.#noteShot(event);
      if (event.typeName === "Hurt" && event.victim?.transform) this.#noteHurt(event);
      if (event.typeName === "Disturbance" && event.kind === "explosion")
        this.#add("blast", event.x, event.y, 0, 0);
    });
  }

  /** The way that it has just fired, if it has. @type {(entity: Entity, nowMs: number) => number | undefined} */
  aimOf(entity, nowMs) {
    const aim = this.#aims.get(entity);
    return aim && nowMs - aim.atMs < AIM_MS ? aim.heading : undefined;
  }

  /** @param {GameEvent} shot */
  #noteShot({ by, x, y, to_x: toX, to_y: toY }) {
    const farM = Math.hypot(toX - x, toY - y);
    if (!farM) return;
    const from = by?.transform ? this.#parts.client.drawn(by) : { x, y };
    if (by) this.#aims.set(by, { heading: Math.atan2(toY - y, toX - x), atMs: performance.now() });
    if (farM < SWING_M) this.#add("swing", from.x, from.y, toX - x, toY - y);
    else this.#add("tracer", from.x, from.y, toX - from.x, toY - from.y);
  }

  /** @param {GameEvent} hurt */
  #noteHurt({ victim, direction = 0 }) {
    const { cast, client } = this.#parts;
    const bleeds = cast.node(victim, "character") || cast.node(victim, "appearance");
    const { x, y } = client.drawn(victim);
    this.#add(bleeds ? "blood" : "sparks", x, y, Math.cos(direction), Math.sin(direction));
    if (victim === client.me) this.#hurtAtMs = performance.now();
  }

  /** @type {(kind: Effect["kind"], x: number, y: number, dx: number, dy: number) => void} */
  #add(kind, x, y, dx, dy) {
    // Its time starts in its first frame, so that a slow screen misses none.
    if (this.effects.push({ kind, x, y, dx, dy, atMs: NaN }) > MOST_EFFECTS) this.effects.shift();
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    for (const effect of this.effects) effect.atMs ||= nowMs;
    this.effects = this.effects.filter(({ kind, atMs }) => nowMs - atMs < LASTS_MS[kind]);
  }

  /** @param {CanvasRenderingContext2D} context @param {number} nowMs */
  over(context, nowMs) {
    const { camera, cast, client } = this.#parts;
    for (const effect of this.effects) {
      const age = (nowMs - effect.atMs) / LASTS_MS[effect.kind];
      context.save();
      context.translate(camera.screenX(effect.x), camera.screenY(effect.y));
      context.scale(camera.pxPerM, camera.pxPerM);
      context.rotate(-Math.atan2(effect.dy, effect.dx));
      context.globalAlpha = 1 - age ** 2;
      context.beginPath();
      this.#draw(context, effect, age);
      context.restore();
    }
    const pain = cast.isDead(client.me) ? 1 : 1 - (nowMs - this.#hurtAtMs) / PAIN_MS;
    if (pain <= 0) return;
    context.globalAlpha = Math.min(pain, 1);
    context.drawImage(this.#pain, 0, 0, camera.widthPx, camera.heightPx);
    context.globalAlpha = 1;
  }

  /** In metres, with +x the way that it goes. @type {(context: CanvasRenderingContext2D, effect: Effect, age: number) => void} */
  #draw(context, { kind, dx, dy, atMs }, age) {
    const { fire, flash, smoke } = this.#halos;
    const [farM, seed] = [Math.hypot(dx, dy), Math.floor(atMs)];
    if (kind === "tracer") {
      context.fillStyle = "#ffefad";
      context.fillRect(0.8 + (farM - 0.8) * age, -0.06, (farM - 0.8) * (1 - age), 0.12);
      drawHalo(context, fire, 1.1, 0, 1.6 * (1 - age));
      drawHalo(context, flash, 1.1, 0, 0.8 * (1 - age));
      drawHalo(context, flash, farM, 0, 0.6);
    } else if (kind === "swing") {
      Object.assign(context, { strokeStyle: "white", lineWidth: 0.14 });
      context.arc(0, 0, Math.max(farM, 1), 0.8 - 2 * age - 0.6, 0.8 - 1.2 * age);
      context.stroke();
    } else if (kind === "blast") {
      for (let n = 0; n < 14; n++) {
        const outM = BLAST_M * 0.7 * Math.sqrt(age * scatter(seed + n));
        const [x, y] = [outM * Math.cos(2.4 * n), outM * Math.sin(2.4 * n)];
        drawHalo(context, n / 14 < 0.3 + age / 2 ? smoke : fire, x, y, BLAST_M * (0.5 + age / 4));
      }
      drawHalo(context, flash, 0, 0, 1.6 * BLAST_M * Math.max(1 - 2.5 * age, 0));
    } else {
      context.fillStyle = kind === "blood" ? "#c4161c" : "#ffd98a";
      for (let n = 0; n < 8; n++) {
        const outM = (0.3 + 1.5 * Math.sqrt(age)) * (0.3 + scatter(seed + n));
        const turn = 1.8 * (scatter(seed + n + 9) - 0.5);
        context.fillRect(outM * Math.cos(turn), outM * Math.sin(turn), 0.2, 0.2);
      }
    }
  }
}
