/** The physics kit's character controller, or the vehicle that it drives, as a client's step, among what that client can see. */

import { capsuleOf, HEAVY, isOnFeet, LEVEL_LAND, stepCharacter } from "../../physics/character.js";
import { driversPose, stepVehicle } from "../../physics/vehicle.js";
import { Ground, tilesIn } from "../../terrain/ground.js";
import { Dummies } from "../outdoors/dummies.js";

/** @import { Client, Entity, Step } from "../../index.js" */
/** @import { Capsule } from "../../physics/walls.js" */
/** @import { Paths } from "./prediction.js" */

const REACH_M = 16; // further than the unacknowledged inputs can carry it
const WIDEST_PROP_M = 16;
const KEEP_M = 48;

/** @type {(entity: Entity, path: string | undefined) => any} */
const nodeAt = (entity, path = "") => path.split(".").reduce((node, name) => node?.[name], entity);

export class CharacterStep {
  /** @type {{tick: number, near: Capsule[]} | null} */
  #found = null;
  /** Which of the driver and the vehicle has just been stepped for both. @type {Entity | null} */
  #steppedFor = null;
  #client;
  #types;
  #ground;
  #dummies;

  /** @param {Client} client @param {Map<string, Paths>} types */
  static async open(client, types) {
    return new CharacterStep(client, types, await Ground.open(client));
  }

  /** @param {Client} client @param {Map<string, Paths>} types @param {Ground | null} ground */
  constructor(client, types, ground) {
    this.#client = client;
    this.#types = types;
    this.#ground = ground;
    this.#dummies = ground && new Dummies(client, ground);
  }

  /** Null while it is down or a passenger, or its land has yet to come. @param {Entity} avatar */
  stepFor(avatar) {
    const { x, y } = avatar.transform;
    this.#ground?.keep(x, y, KEEP_M);
    this.#steppedFor = null;
    if (!(this.#ground?.isReady(x, y) ?? true)) return null;
    if (this.#vehicleOf(avatar)) return this.#drive;
    return isOnFeet(this.#nodesOf(avatar)) ? this.#step : null;
  }

  /** The one that it is steering. @type {(avatar: Entity) => any} */
  #vehicleOf(avatar) {
    const rider = nodeAt(avatar, this.#types.get(avatar.typeName)?.rider);
    const vehicle = rider?.seat === 0 ? rider.vehicle : null;
    return vehicle?.chassis && vehicle.controllerId === avatar.controllerId ? vehicle : null;
  }

  /** @type {Step} */
  #drive = (entity, input, dtS) => {
    const { me, schema, tick } = this.#client;
    const vehicle = me && this.#vehicleOf(me);
    if (!me || !schema || !vehicle || (entity !== me && entity !== vehicle)) return;
    const isSecond = this.#steppedFor !== null && this.#steppedFor !== entity;
    this.#steppedFor = isSecond ? null : entity;
    if (isSecond) return;
    const { x, y } = vehicle.transform;
    if (this.#found?.tick !== tick) this.#found = { tick, near: [...this.#solidProps(x, y)] };
    const land = this.#ground ?? LEVEL_LAND;
    stepVehicle({ land, near: this.#found.near, sizeM: schema.size_m }, vehicle, input, dtS);
    Object.assign(me.transform, driversPose(vehicle));
  };

  /** @type {Step} */
  #step = (entity, input, dtS) => {
    const { me, schema, tick } = this.#client;
    if (entity !== me || !schema || !this.#types.get(entity.typeName)?.character) return;
    const nodes = this.#nodesOf(entity);
    if (this.#found?.tick !== tick) {
      const { x, y } = entity.transform;
      const all = [...this.#fixedBodies(nodes.body.mass_kg), ...this.#solidProps(x, y)];
      const near = all.filter(
        (it) => Math.hypot(it.x - x, it.y - y) < REACH_M + it.halfM + it.radiusM,
      );
      this.#found = { tick, near };
    }
    const land = this.#ground ?? LEVEL_LAND;
    stepCharacter({ land, near: this.#found.near, sizeM: schema.size_m }, nodes, input, dtS);
  };

  /** @param {Entity} entity */
  #nodesOf(entity) {
    const paths = this.#types.get(entity.typeName);
    const [body, character] = [nodeAt(entity, paths?.body), nodeAt(entity, paths?.character)];
    return { transform: entity.transform, body, character };
  }

  /** Those that stand still, and that a character of this mass cannot move. @param {number} massKg */
  *#fixedBodies(massKg) {
    for (const [name, paths] of this.#types) {
      for (const entity of paths.character ? [] : this.#client.world.all(name)) {
        const body = nodeAt(entity, paths.body);
        if (!body || body.vx || body.vy || body.mode === "off" || body.mode === "sensor") continue;
        if (body.mode === "kinematic" || body.mass_kg >= HEAVY * massKg)
          yield capsuleOf(entity.transform, body);
      }
    }
  }

  /** @param {number} atX @param {number} atY */
  *#solidProps(atX, atY) {
    const [ground, dummies] = [this.#ground, this.#dummies];
    if (!ground || !dummies) return;
    const [{ kinds }, farM] = [dummies, REACH_M + WIDEST_PROP_M];
    const standing = tilesIn(ground, atX, atY, farM, farM).flatMap((number) =>
      dummies.standing(number % ground.columns, Math.floor(number / ground.columns)),
    );
    const rooted = dummies.entities
      .filter(({ fixture }) => !kinds.get(fixture.kind)?.movable)
      .map(({ fixture }) => ({ kind: fixture.kind, x: fixture.home_x, y: fixture.home_y }));
    for (const { kind, x, y } of [...standing, ...dummies.moved, ...rooted]) {
      const about = kinds.get(kind);
      if (!about?.solid || Math.abs(x - atX) > farM || Math.abs(y - atY) > farM) continue;
      const [z, radiusM, heightM] = [ground.height(x, y), about.radius_m, about.height_m];
      yield { x, y, z, heightM, radiusM, halfM: 0, alongX: 1, alongY: 0 };
    }
  }
}
