import { unpack } from "../wire/unpack.js";

/**
 * @typedef {object} Task
 * @property {string} typeName
 * @property {string} status `pending`, `running`, `suspended`, `done`, `failed` or `aborted`
 * @property {Record<string, any>} fields
 * @property {string | null} channel null for a subtask
 * @property {number} priority
 * @property {Task[]} children
 */

const STATUSES = ["pending", "running", "suspended", "done", "failed", "aborted"];
const Extra = { CHANNEL: 0, PRIORITY: 1, SUBTASKS: 5 };

/**
 * The root tasks that an entity shows.
 * @param {import("./entity.js").Row} row
 * @param {import("./schema.js").Schema["tasks"]} types
 * @returns {Task[]}
 */
export function tasksOf(row, types = []) {
  return row.layout.nodes.flatMap(({ bit, schema: { traits } }) => {
    const node = row.nodes[bit];
    if (traits?.kind !== "tasks" || !node?.tree) return [];

    /** @type {(packed: any[], isRoot: boolean) => Task} */
    const read = ([index, , status, , values, rest], isRoot) => {
      const type = types[index];
      const extras = rest instanceof Map ? rest : new Map();
      const fields = type.fields.map(({ name, kind }, at) => [
        name,
        kind === "ref" ? (node[`ref${values[at]}`] ?? null) : values[at],
      ]);
      return {
        typeName: type.name,
        status: STATUSES[status],
        fields: Object.fromEntries(fields),
        channel: isRoot ? (traits.channels[extras.get(Extra.CHANNEL)] ?? type.channel) : null,
        priority: extras.get(Extra.PRIORITY) ?? type.priority,
        children: (extras.get(Extra.SUBTASKS) ?? []).map((/** @type {any[]} */ each) =>
          read(each, false),
        ),
      };
    };
    try {
      return /** @type {any[][]} */ (unpack(node.tree)).slice(1).map((each) => read(each, true));
    } catch {
      return []; // as in Python, a tree that cannot be read has no tasks
    }
  });
}
