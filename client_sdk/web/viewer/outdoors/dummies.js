/** Which baked props still stand where they were baked, going by the props kit's entities. */

import { hasType } from "./loading.js";

/** @import { Client, Entity } from "../../index.js" */
/** @import { Ground } from "../../terrain/index.js" */
/** @typedef {{number: number, kind: string, x: number, y: number, heading: number}} Dummy */
/** @typedef {{radius_m: number, height_m: number, solid: boolean, movable: boolean, shape: string, color: string}} PropKind */

const PROPS_PER_TILE = 1 << 14;

export class Dummies {
  /** @type {WeakMap<object, Dummy[]>} */
  #baked = new WeakMap();
  /** @type {{tick: number, entities: Entity[], absent: Set<number>, moved: Dummy[]} | null} */
  #changes = null;
  #client;
  #ground;

  /** @param {Client} client @param {Ground} ground */
  constructor(client, ground) {
    this.#client = client;
    this.#ground = ground;
  }

  /** The catalogue, which is empty without the props kit. @returns {Map<string, PropKind>} */
  get kinds() {
    const client = this.#client;
    const entity = hasType(client, "PropKinds", "catalogue") && client.world.all("PropKinds")[0];
    return entity ? entity.catalogue.kinds : new Map();
  }

  /** The props in scope that are entities now. */
  get entities() {
    return this.#current().entities;
  }

  /** The dummies in scope that stand somewhere else than they were baked. */
  get moved() {
    return this.#current().moved;
  }

  /** A tile's props as they were baked, or null if it is not ready. @param {number} column @param {number} row */
  baked(column, row) {
    const { columns, manifest } = this.#ground;
    const things = this.#ground.things(column, row);
    if (things && !this.#baked.has(things)) {
      const first = (row * columns + column) * PROPS_PER_TILE;
      this.#baked.set(
        things,
        things.props.map((prop, n) => ({
          ...prop,
          number: first + n,
          kind: manifest.prop_kinds[prop.kind],
        })),
      );
    }
    return (things && this.#baked.get(things)) ?? null;
  }

  /** Those of them that are not gone, moved or entities. @param {number} column @param {number} row */
  standing(column, row) {
    const { absent } = this.#current();
    return (this.baked(column, row) ?? []).filter(({ number }) => !absent.has(number));
  }

  #current() {
    const client = this.#client;
    if (this.#changes?.tick === client.tick) return this.#changes;
    const entities = (client.schema?.types ?? [])
      .filter((type) => type.placed && this.kinds.size && hasType(client, type.name, "fixture"))
      .flatMap((type) => client.world.all(type.name));
    const absent = new Set(entities.map((entity) => entity.fixture.number));
    const patches = hasType(client, "PropPatch", "patch") ? client.world.all("PropPatch") : [];
    /** @type {Dummy[]} */
    const moved = patches.flatMap(({ patch }) => patch.moved);
    const loose = moved.filter(({ number }) => !absent.has(number));
    for (const { patch } of patches) for (const number of patch.gone) absent.add(number);
    for (const { number } of moved) absent.add(number);
    return (this.#changes = { tick: client.tick, entities, absent, moved: loose });
  }
}
