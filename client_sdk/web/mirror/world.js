/** @typedef {import("./entity.js").Entity} Entity */

const STATE_TYPE = "$state";

/** The entities in this client's scope, as the latest snapshot has them. */
export class World {
  #replica;

  /** @param {import("./replica.js").Replica} replica */
  constructor(replica) {
    this.#replica = replica;
  }

  /** The entity with this id, or null. @type {(id: number) => Entity | null} */
  get(id) {
    return this.#replica.rows.entityOf(id);
  }

  /**
   * A new array of the entities of one type, or of all types.
   * @param {string} [typeName]
   * @returns {Entity[]}
   */
  all(typeName) {
    const { rows, byType } = this.#replica;
    if (typeName === undefined) {
      const found = [];
      for (const row of rows.values()) if (row.layout.name !== STATE_TYPE) found.push(row.entity);
      return found;
    }
    const entities = byType.get(typeName);
    if (entities || !byType.size) return [...(entities ?? [])];
    const names = [...byType.keys()].filter((name) => name !== STATE_TYPE);
    throw new RangeError(`The game has no entity type ${typeName}. It has: ${names.join(", ")}.`);
  }

  /** The fields of the world's state, or null if the game has none. @returns {Record<string, any> | null} */
  get state() {
    return this.#replica.byType.get(STATE_TYPE)?.values().next().value?.state ?? null;
  }

  /** How many entities `all()` gives. */
  get entityCount() {
    return this.#replica.rows.size - (this.#replica.byType.get(STATE_TYPE)?.size ?? 0);
  }
}

/** The world's state travels as an entity, which players are not told of. @param {Entity} entity */
export const isState = (entity) => entity.typeName === STATE_TYPE;
