import { rowOf } from "../mirror/entity.js";
import { ItemReports } from "../mirror/item_reports.js";
import { isState } from "../mirror/world.js";
import { guarded } from "./callbacks.js";

/** Tells the user's callbacks what has happened to the mirror. */
export class Announcer {
  #replica;
  #callbacks;
  #items;

  /**
   * @param {import("../mirror/replica.js").Replica} replica
   * @param {import("./callbacks.js").Callbacks} callbacks
   */
  constructor(replica, callbacks) {
    this.#replica = replica;
    this.#callbacks = callbacks;
    this.#items = new ItemReports(replica);
  }

  /** Subscribes, and tells the listener of what is there already. @type {(kind: string, name: string | null, listener: Function) => () => void} */
  subscribe(kind, name, listener) {
    // Items are followed only while someone listens, so the first listener has to catch up.
    if (kind === "item" && !this.#callbacks.wants("item")) this.#items.news();
    const unsubscribe = this.#callbacks.add(kind, name, listener);
    for (const { change, names } of kind === "item" ? this.#items.soFar() : [])
      if (name === null || names.includes(name)) guarded(kind, listener, [change]);
    for (const { entity } of kind === "enter" ? [...this.#replica.rows.values()] : []) {
      const isWanted = !isState(entity) && (name === null || name === entity.typeName);
      if (isWanted && rowOf(entity)?.isAnnounced) guarded(kind, listener, [entity]);
    }
    return unsubscribe;
  }

  /** The entities that the latest snapshot brought or changed. */
  arrivals() {
    const { entered, changed, serial } = this.#replica;
    this.#each("enter", entered);
    for (const row of this.#callbacks.wants("change") ? changed : []) {
      const nodes = row.layout.nodes.filter(({ bit }) => row.nodeChangedAt[bit] === serial);
      if (!isState(row.entity))
        this.#callbacks.emit("change", row.entity, new Set(nodes.map(({ path }) => path)));
    }
  }

  items() {
    if (this.#callbacks.wants("item")) this.#callbacks.emitItems(this.#items.news());
  }

  departures() {
    this.#each("leave", this.#replica.left);
  }

  /** @type {(kind: "enter" | "leave", rows: import("../mirror/entity.js").Row[]) => void} */
  #each(kind, rows) {
    for (const row of rows) {
      row.isAnnounced = kind === "enter";
      if (!isState(row.entity)) this.#callbacks.emit(kind, row.entity);
    }
  }
}
