/** The kits' nodes on any entity, and what follows from them. */

import { reader } from "../fields.js";
import { pathsIn } from "./loading.js";

/** @import { Client, Entity } from "../../index.js" */
/** @import { Kind } from "./loading.js" */

export class Cast {
  /** By type's name. @type {Map<string, Record<string, (entity: Entity) => any>>} */
  #readers = new Map();
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** Call it on each welcome. */
  suitGame() {
    this.#readers.clear();
    for (const type of this.#client.schema?.types ?? []) {
      const readers = Object.entries(pathsIn(type)).map(([kind, path]) => [kind, reader(path)]);
      this.#readers.set(type.name, Object.fromEntries(readers));
    }
  }

  /** @param {string} typeName @param {Kind} kind */
  has(typeName, kind) {
    return Boolean(this.#readers.get(typeName)?.[kind]);
  }

  /** Null if it has none, or none that this client is sent. @type {(entity: Entity | null, kind: Kind) => any} */
  node(entity, kind) {
    return (entity && this.#readers.get(entity.typeName)?.[kind]?.(entity)) ?? null;
  }

  /** The player's own. @param {Kind} kind */
  own(kind) {
    return this.node(this.#client.me, kind);
  }

  /** Those in scope that have a node. @param {Kind} kind */
  having(kind) {
    const names = [...this.#readers.keys()].filter((name) => this.has(name, kind));
    return names.flatMap((name) => this.#client.world.all(name));
  }

  /** The one that it sits in, or itself if it is one. @type {(entity: Entity | null) => Entity | null} */
  vehicleOf(entity) {
    return this.node(entity, "chassis") ? entity : (this.node(entity, "rider")?.vehicle ?? null);
  }

  /** @param {Entity} entity */
  isSeated(entity) {
    return this.node(entity, "rider")?.seat >= 0;
  }

  /** @param {Entity | null} entity */
  isDead(entity) {
    return Boolean(this.node(entity, "health")?.is_dead);
  }
}

/** @param {Entity | null} vehicle */
export const speedMS = (vehicle) => (vehicle ? Math.hypot(vehicle.body.vx, vehicle.body.vy) : 0);
