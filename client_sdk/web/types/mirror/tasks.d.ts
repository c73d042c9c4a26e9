export type Task = {
    typeName: string;
    /**
     * `pending`, `running`, `suspended`, `done`, `failed` or `aborted`
     */
    status: string;
    fields: Record<string, any>;
    /**
     * null for a subtask
     */
    channel: string | null;
    priority: number;
    children: Task[];
};
/**
 * The root tasks that an entity shows.
 * @param {import("./entity.js").Row} row
 * @param {import("./schema.js").Schema["tasks"]} types
 * @returns {Task[]}
 */
export declare function tasksOf(row: import("./entity.js").Row, types?: import("./schema.js").Schema["tasks"]): Task[];
