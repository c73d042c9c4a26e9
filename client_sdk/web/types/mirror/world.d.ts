/** @typedef {import("./entity.js").Entity} Entity */
export type Entity = import("./entity.js").Entity;
/** The entities in this client's scope, as the latest snapshot has them. */
export declare class World {
    #private;
    /** @param {import("./replica.js").Replica} replica */
    constructor(replica: import("./replica.js").Replica);
    /** The entity with this id, or null. @type {(id: number) => Entity | null} */
    get(id: number): import("./entity.js").Entity | null;
    /**
     * A new array of the entities of one type, or of all types.
     * @param {string} [typeName]
     * @returns {Entity[]}
     */
    all(typeName?: string): Entity[];
    /** The fields of the world's state, or null if the game has none. @returns {Record<string, any> | null} */
    get state(): Record<string, any> | null;
    /** How many entities `all()` gives. */
    get entityCount(): number;
}
/** The world's state travels as an entity, which players are not told of. @param {Entity} entity */
export declare const isState: (entity: Entity) => boolean;
