/** Gives the kits' people, animals and vehicles pictures in place of their plain shapes. */

import { drawSign, FONT } from "../drawing/entities.js";
import { spoken } from "../fields.js";
import { scatter } from "../outdoors/tiling.js";
import { clothesOf, paintAnimal, paintLying, paintStanding } from "./bodies.js";
import { drawHalo, halo } from "./effects.js";
import { paintVehicle } from "./machines.js";
import { SIREN, sirenPhase } from "./signs.js";

/** @import { Entity } from "../../index.js" */
/** @import { Sprite } from "../drawing/scene.js" */
/** @import { Style } from "../drawing/style.js" */
/** @typedef {(context: CanvasRenderingContext2D, sprite: Sprite) => void} Painter */

const FROM_PX_PER_M = 3;
const LARGER = 1.5; // than life, or people would be specks beside cars
const LEAST_ANIMAL_M = 0.9;
const NAMED_WITHIN_M = { person: 9, animal: 20 }; // most animals run from anyone nearer
/** @type {import("./loading.js").Kind[]} */
const SELDOM_NAMED = ["chassis", "visitor", "uniform", "appearance", "character"];
const STEP_M = 0.27; // walked for each radian of a stride
const ALOFT_M = 5;
const SMOKES_BELOW = 0.35; // of its health
const MOOD_EVERY_MS = 250;
/** By the name of a task, the sign over whoever is at it. */
const MOODS = new Map([
  ["Flee", "!"],
  ["Cower", "!"],
  ["LookAt", "?"],
]);

export class Figures {
  /** @type {WeakMap<Entity, {x: number, y: number, walkedM: number, vigour: number, mood: string, moodAtMs: number}>} */
  #gaits = new WeakMap();
  #halos = { siren: SIREN.map(halo), beam: halo("255 246 215"), smoke: halo("40 38 38") };
  #nowMs = 0;
  #parts;
  #effects;

  /** @param {import("./action.js").Parts} parts @param {import("./effects.js").Effects} effects */
  constructor(parts, effects) {
    this.#parts = parts;
    this.#effects = effects;
  }

  /** Call it after each restyling. A type whose look has another shape than its kit's keeps that. */
  dress() {
    const { cast, scene, client } = this.#parts;
    for (const style of scene.placedStyles) {
      const { name } = style.type;
      if (cast.has(name, "health") && !client.looks[name]?.bar) style.share = this.#wounds;
      if (cast.has(name, "chassis") && style.shape === "square") this.#use(style, this.#vehicle);
      if (SELDOM_NAMED.some((kind) => cast.has(name, kind))) style.isLabelled = this.#isNamed;
      if (client.looks[name]?.label === "appearance.species")
        style.label = (animal) => spoken(animal.appearance.species);
      if (style.shape !== "arrow") continue;
      if (cast.has(name, "appearance")) this.#use(style, this.#animal);
      else if (cast.has(name, "character") || cast.has(name, "visitor"))
        this.#use(style, this.#person);
    }
  }

  /** @param {Style} style @param {Painter} painter */
  #use(style, painter) {
    style.paint = (context, sprite) => {
      if (this.#parts.camera.pxPerM < FROM_PX_PER_M) return false;
      if (!this.#isAloft(sprite.entity)) this.#inMetres(context, sprite, painter);
      return true;
    };
  }

  /** @type {(context: CanvasRenderingContext2D, sprite: Sprite, painter: Painter) => void} */
  #inMetres(context, sprite, painter) {
    const { pxPerM } = this.#parts.camera;
    context.save();
    context.translate(sprite.x, sprite.y);
    context.scale(pxPerM, pxPerM);
    context.rotate(-(this.#effects.aimOf(sprite.entity, this.#nowMs) ?? sprite.heading));
    painter(context, sprite);
    context.restore();
  }

  /** @param {Entity} entity */
  #wounds = (entity) => {
    const { cast, client } = this.#parts;
    const { points, full, is_dead: isDead } = cast.node(entity, "health") ?? {};
    const isElsewhere =
      [client.me, cast.vehicleOf(client.me)].includes(entity) || cast.isSeated(entity);
    return points < full && !isDead && !isElsewhere ? points / full : NaN;
  };

  /** Other players always are, and people and animals that the player stands beside. @param {Sprite} sprite */
  #isNamed = ({ entity, x, y }) => {
    const { camera, cast, client, scene } = this.#parts;
    if (cast.node(entity, "chassis") || entity === client.me) return false;
    if (entity.controllerId) return true;
    if (cast.vehicleOf(client.me)) return false;
    const withinM = NAMED_WITHIN_M[cast.node(entity, "appearance") ? "animal" : "person"];
    const isNear =
      scene.own && Math.hypot(x - scene.own.x, y - scene.own.y) < withinM * camera.pxPerM;
    return Boolean(isNear) && !cast.isSeated(entity) && !cast.isDead(entity);
  };

  /** @param {Entity} entity */
  #isAloft(entity) {
    const { cast, scene } = this.#parts;
    const { x, y, z } = entity.transform;
    const flies = cast.node(entity, "chassis")?.climb_m_s;
    return Boolean(flies) && z - (scene.ground?.height(x, y) ?? 0) > ALOFT_M;
  }

  /** How far through a step it is, from -1 to 1. @param {Sprite} sprite */
  #stride({ entity, x: xPx, y: yPx }) {
    const { x, y } = this.#parts.camera.toWorld(xPx, yPx);
    const gait = this.#gaits.get(entity) ?? { x, y, walkedM: 0, vigour: 0, mood: "", moodAtMs: 0 };
    const movedM = Math.hypot(x - gait.x, y - gait.y);
    gait.vigour += ((movedM > 0.004 ? 1 : 0) - gait.vigour) * 0.3;
    this.#gaits.set(
      entity,
      Object.assign(gait, { x, y, walkedM: gait.walkedM + Math.min(movedM, 0.1) }),
    );
    return gait.vigour < 0.05 ? 0 : gait.vigour * Math.sin(gait.walkedM / STEP_M);
  }

  /** @type {Painter} */
  #person = (context, sprite) => {
    const [{ cast }, { entity }] = [this.#parts, sprite];
    if (cast.isSeated(entity)) return;
    const [stance, visitor] = [
      cast.node(entity, "character")?.stance,
      cast.node(entity, "visitor"),
    ];
    const person = {
      id: entity.id,
      color: visitor && sprite.color === sprite.style.color ? clothesOf(entity.id) : sprite.color,
      stride: this.#stride(sprite),
      doing: visitor?.doing ?? "",
      isArmed: !["", "fists", undefined].includes(cast.node(entity, "arms")?.weapon),
      isSwimming: stance === "swimming",
      cap: cast.node(entity, "uniform") ? "#141b33" : undefined,
    };
    context.scale(LARGER, LARGER);
    if (stance === "down" || cast.isDead(entity)) paintLying(context, person, cast.isDead(entity));
    else paintStanding(context, person, this.#nowMs);
  };

  /** @type {Painter} */
  #animal = (context, sprite) => {
    const [{ cast, camera }, { entity, color }] = [this.#parts, sprite];
    const along = Math.max((LARGER * sprite.alongPx) / camera.pxPerM, LEAST_ANIMAL_M / 2);
    const across = Math.max((LARGER * sprite.acrossPx) / camera.pxPerM, 0.33 * along);
    const [medium, isDead] = [entity.creature?.medium ?? "land", cast.isDead(entity)];
    paintAnimal(context, { color, along, across, stride: this.#stride(sprite), medium, isDead });
  };

  /** @type {Painter} */
  #vehicle = (context, { entity, color }) => {
    const { motion, model, has_driver: hasDriver } = this.#parts.cast.node(entity, "chassis");
    const [along, across] = [entity.body.length_m / 2, entity.body.width_m / 2];
    const isWreck = this.#parts.cast.isDead(entity);
    const isRunning = !isWreck && (hasDriver || this.#isAloft(entity));
    paintVehicle(context, motion, { color, along, across, model, isWreck, isRunning }, this.#nowMs);
  };

  /** What a vehicle gives off. @type {Painter} */
  #airs = (context, { entity }) => {
    const { points, full } = this.#parts.cast.node(entity, "health");
    for (let n = 0; points < SMOKES_BELOW * full && n < 4; n++) {
      const age = (this.#nowMs / 1400 + n / 4) % 1;
      const [x, y] = [entity.body.length_m * 0.3 - 2 * age, 2 * age * (scatter(n) - 0.5)];
      context.globalAlpha = 1 - age;
      drawHalo(context, this.#halos.smoke, x, y, 0.8 + 1.8 * age);
    }
    const { model, has_driver: hasDriver } = entity.chassis;
    const isAtTheScene =
      model.includes("police") && !hasDriver && this.#parts.cast.own("wanted")?.level;
    if (!(entity.course.has_siren || isAtTheScene) || points <= 0) return;
    const phase = sirenPhase(this.#nowMs + 97 * (entity.id % 5));
    context.globalAlpha = 0.85;
    drawHalo(context, this.#halos.siren[phase], -0.3, phase ? 0.6 : -0.6, 4.5);
    drawHalo(context, this.#halos.beam, -0.3, phase ? 0.35 : -0.35, 0.6);
  };

  /** @type {Painter} */
  #beams = (context, { entity }) => {
    if (this.#isAloft(entity)) return drawHalo(context, this.#halos.beam, 0, 0, 22);
    context.translate(entity.body.length_m / 2, 0);
    context.beginPath();
    for (const [x, y] of [
      [-0.5, -1],
      [24, -9],
      [24, 9],
      [-0.5, 1],
    ])
      context.lineTo(x, y);
    context.clip();
    drawHalo(context, this.#halos.beam, 0, 0, 24);
    drawHalo(context, this.#halos.beam, 0, 0, 24);
  };

  get #vehicles() {
    const { camera, cast, scene } = this.#parts;
    if (camera.pxPerM < FROM_PX_PER_M) return [];
    const batches = scene.batches.filter(({ style }) => cast.has(style.type.name, "chassis"));
    return batches.flatMap(({ sprites }) => sprites).filter(({ alpha }) => alpha > 0.5);
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    this.#nowMs = nowMs;
  }

  /** @param {CanvasRenderingContext2D} context */
  lights(context) {
    for (const sprite of this.#vehicles) {
      const { chassis, body } = sprite.entity;
      if (chassis.has_driver || sprite.entity.course.is_on_road || Math.hypot(body.vx, body.vy) > 1)
        this.#inMetres(context, sprite, this.#beams);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  over(context) {
    for (const sprite of this.#vehicles) {
      if (sprite.style.paint && this.#isAloft(sprite.entity))
        this.#inMetres(context, sprite, this.#vehicle);
      this.#inMetres(context, sprite, this.#airs);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  labels(context) {
    const { client, scene, camera } = this.#parts;
    Object.assign(context, { font: `800 16px ${FONT}`, textAlign: "center" });
    for (const { sprites } of camera.pxPerM < FROM_PX_PER_M ? [] : scene.batches) {
      for (const { entity, x, y, alpha } of sprites) {
        const gait = this.#gaits.get(entity);
        if (!gait || alpha < 0.5) continue;
        if (this.#nowMs - gait.moodAtMs > MOOD_EVERY_MS) {
          const task = client
            .tasksOf(entity)
            .find((it) => it.status === "running" && MOODS.has(it.typeName));
          [gait.mood, gait.moodAtMs] = [MOODS.get(task?.typeName ?? "") ?? "", this.#nowMs];
        }
        if (gait.mood)
          drawSign(context, gait.mood, x + 11, y - 8, gait.mood === "!" ? "#ff8a70" : "#ffe9a8");
      }
    }
  }
}
