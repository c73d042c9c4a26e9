/** @typedef {import("../mirror/entity.js").Entity} Entity */
/** @typedef {import("../drawing/pose.js").Pose} Pose */
/** @typedef {"connecting" | "playing" | "reconnecting" | "closed"} Status */
/** @typedef {{typeName: string, [field: string]: any}} GameEvent */
/**
 * @typedef {object} Listeners
 * @property {(entity: Entity) => void} enter
 * @property {(entity: Entity, nodes: Set<string>) => void} change
 * @property {(entity: Entity) => void} leave
 * @property {(change: import("../mirror/item_reports.js").ItemChange) => void} item
 * @property {(event: GameEvent) => void} event
 * @property {(entity: Entity, inputs: Record<string, any>[], before: Pose, after: Pose) => void} applied
 * @property {(tick: number) => void} snapshot
 * @property {(status: Status) => void} status
 * @property {() => void} welcome
 * @property {(room: import("./rooms.js").RoomInfo) => void} move
 * @property {(text: string) => void} broadcast
 */
/** @typedef {{typeName: string | null, listener: Function, active: boolean}} Entry */

const TYPED_KINDS = ["enter", "change", "item", "leave", "event", "applied"];
const KINDS = [...TYPED_KINDS, "snapshot", "status", "welcome", "move", "broadcast"];

/** The user's functions. One that throws is logged, and the others still run. */
export class Callbacks {
  /** A list is replaced and never changed, so a callback can subscribe and unsubscribe. @type {Map<string, Entry[]>} */
  #entries = new Map(KINDS.map((kind) => [kind, []]));

  /** @type {(kind: string, typeName: string | null, listener: unknown) => () => void} */
  add(kind, typeName, listener) {
    if (!KINDS.includes(kind))
      throw new RangeError(`There is no callback ${kind}. There are: ${KINDS.join(", ")}.`);
    if (typeof listener !== "function")
      throw new TypeError(`The ${kind} callback is not a function.`);
    if (typeName !== null && !TYPED_KINDS.includes(kind))
      throw new TypeError(`A ${kind} callback takes no type.`);
    const entry = { typeName, listener, active: true };
    this.#entries.set(kind, [...this.#of(kind), entry]);
    return () => {
      entry.active = false;
      this.#entries.set(
        kind,
        this.#of(kind).filter((each) => each.active),
      );
    };
  }

  /** @param {keyof Listeners} kind */
  wants(kind) {
    return this.#of(kind).length > 0;
  }

  /** @type {(kind: keyof Listeners, ...values: any[]) => void} */
  emit(kind, ...values) {
    for (const { typeName, listener, active } of this.#of(kind)) {
      if (active && (typeName === null || typeName === values[0].typeName))
        guarded(kind, listener, values);
    }
  }

  /** One who subscribes meanwhile has had these already. @param {import("../mirror/item_reports.js").Report[]} reports */
  emitItems(reports) {
    const entries = this.#of("item");
    for (const { change, names } of reports) {
      for (const { typeName, listener, active } of entries)
        if (active && (typeName === null || names.includes(typeName)))
          guarded("item", listener, [change]);
    }
  }

  /** @param {string} kind */
  #of(kind) {
    return this.#entries.get(kind) ?? [];
  }
}

/** @type {(kind: string, listener: Function, values: unknown[]) => void} */
export function guarded(kind, listener, values) {
  try {
    listener(...values);
  } catch (error) {
    console.error(`Overworld: a callback for "${kind}" threw.`, error);
  }
}
