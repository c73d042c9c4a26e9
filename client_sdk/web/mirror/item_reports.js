// Each container is compared with what was last told of it. So the reports add up to the mirror,
// whether a change came from a snapshot, a resync, a grant or the arrival of a ref's target.

import { Container } from "./container.js";
import { rowOf } from "./entity.js";
import { isState } from "./world.js";

/** @typedef {import("./entity.js").Row} Row */
/**
 * One edit to a list or a map.
 * @typedef {object} ItemChange
 * @property {import("./entity.js").Entity | null} entity null for the world's state
 * @property {string} path the field, as in `hand.cards`
 * @property {"add" | "change" | "remove"} kind
 * @property {any} key a map's key, or a position in a list after the earlier reports
 * @property {any} item null for a removal
 * @property {any} old null for an addition
 */
/** @typedef {{change: ItemChange, names: (string | null)[]}} Report */
/** An item, and text that is equal for equal items. @typedef {{key: any, item: any, print: string}} Entry */
/** @typedef {[key: any, went: Entry | undefined, came: Entry | undefined]} Edit */
/** @typedef {{contents: unknown, entries: Entry[]}} Told */

/** Past this many pairs of items, lists are compared position by position. */
const MOST_PAIRS = 250_000;
/** @type {Told} */
const NOTHING = { contents: null, entries: [] };

export class ItemReports {
  /** @type {Map<Row, Map<Container, Told>>} */
  #told = new Map();
  #rowsVersion = -1;
  #replica;

  /** @param {import("./replica.js").Replica} replica */
  constructor(replica) {
    this.#replica = replica;
  }

  /** What has changed since the last call. Entities that are leaving count as gone. @returns {Report[]} */
  news() {
    const { layouts, byType, rows, left } = this.#replica;
    const leaving = new Set(left.map((row) => row.entity));
    /** @param {number} id */
    const entityOf = (id) => {
      const entity = rows.entityOf(id);
      return entity && !leaving.has(entity) ? entity : null;
    };
    const scopeChanged = leaving.size > 0 || rows.version !== this.#rowsVersion;
    this.#rowsVersion = rows.version;
    for (const row of this.#told.keys()) if (!row.entity.alive) this.#told.delete(row);

    /** @type {Report[][]} */
    const reports = [];
    for (const layout of layouts) {
      const fields = layout.fields.filter((field) => field instanceof Container);
      for (const entity of (fields.length && byType.get(layout.name)) || []) {
        const row = /** @type {Row} */ (rowOf(entity));
        const told = this.#told.get(row) ?? new Map();
        this.#told.set(row, told);
        for (const field of fields) {
          const isHere = !leaving.has(entity) && row.has(field.nodeBit);
          const contents = isHere ? (row.contents[field.index] ?? field.defaultContents) : null;
          const before = told.get(field) ?? NOTHING;
          if (before.contents === contents && !(field.hasRefs && scopeChanged)) continue;
          const entries = entriesOf(field, contents ?? [], entityOf);
          told.set(field, { contents, entries });
          reports.push(between(row, field, before.entries, entries));
        }
      }
    }
    return reports.flat();
  }

  /** The additions that lead to where the news has got to. */
  soFar() {
    return [...this.#told].flatMap(([row, told]) =>
      [...told].flatMap(([field, { entries }]) => between(row, field, [], entries)),
    );
  }
}

/** @type {(field: Container, contents: any[][], entityOf: (id: number) => unknown) => Entry[]} */
function entriesOf(field, contents, entityOf) {
  return [...field.read(contents, entityOf).entries()].map(([key, item], at) => {
    const cells = field.key ? contents[at][1] : contents[at];
    const seen = field.cells.map(({ kind, index }) =>
      kind === "ref" && !entityOf(cells[index]) ? "0" : String(cells[index]),
    );
    return { key, item, print: JSON.stringify(seen) };
  });
}

/** @type {(row: Row, field: Container, old: Entry[], now: Entry[]) => Report[]} */
function between({ entity, layout }, field, old, now) {
  return (field.key ? mapEdits(old, now) : listEdits(old, now)).map(([key, went, came]) => ({
    names: [layout.name, field.schema.item?.name ?? null],
    change: Object.freeze({
      entity: isState(entity) ? null : entity,
      path: `${layout.nodes[field.nodeBit].path}.${field.name}`,
      kind: !went ? "add" : came ? "change" : "remove",
      key,
      item: came ? came.item : null,
      old: went ? went.item : null,
    }),
  }));
}

/** @type {(old: Entry[], now: Entry[]) => Edit[]} */
function mapEdits(old, now) {
  const [went, came] = [old, now].map((entries) => new Map(entries.map((e) => [e.key, e])));
  return [...new Set([...went.keys(), ...came.keys()])]
    .filter((key) => went.get(key)?.print !== came.get(key)?.print)
    .map((key) => [key, went.get(key), came.get(key)]);
}

/** @type {(old: Entry[], now: Entry[]) => Edit[]} */
function listEdits(old, now) {
  let [start, oldEnd, end] = [0, old.length, now.length];
  while (start < oldEnd && start < end && old[start].print === now[start].print) start++;
  while (start < oldEnd && start < end && old[oldEnd - 1].print === now[end - 1].print)
    [oldEnd, end] = [oldEnd - 1, end - 1];
  const [went, came] = [old.slice(start, oldEnd), now.slice(start, end)];
  const cost = editCosts(went, came);
  /** @type {Edit[]} */
  const edits = [];
  for (let [i, j] = [0, 0]; i < went.length || j < came.length;) {
    const isPair = i < went.length && j < came.length;
    if (isPair && went[i].print === came[j].print) [i, j] = [i + 1, j + 1];
    else if (isPair && (!cost || cost[i][j] === cost[i + 1][j + 1] + 1))
      edits.push([start + j, went[i++], came[j++]]);
    else if (j === came.length || (isPair && cost && cost[i][j] === cost[i + 1][j] + 1))
      edits.push([start + j, went[i++], undefined]);
    else edits.push([start + j, undefined, came[j++]]);
  }
  return edits;
}

/**
 * At `[i][j]`, the fewest edits from `went` past i to `came` past j. Null if that is too much work.
 * @type {(went: Entry[], came: Entry[]) => Uint16Array[] | null}
 */
function editCosts(went, came) {
  if (!went.length || !came.length || went.length * came.length > MOST_PAIRS) return null;
  const cost = Array.from({ length: went.length + 1 }, () => new Uint16Array(came.length + 1));
  for (let i = went.length; i >= 0; i--) {
    for (let j = came.length; j >= 0; j--) {
      if (i === went.length || j === came.length) cost[i][j] = went.length - i + came.length - j;
      else if (went[i].print === came[j].print) cost[i][j] = cost[i + 1][j + 1];
      else cost[i][j] = 1 + Math.min(cost[i + 1][j + 1], cost[i + 1][j], cost[i][j + 1]);
    }
  }
  return cost;
}
