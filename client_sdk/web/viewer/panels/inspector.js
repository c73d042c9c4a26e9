import { Rows, setText } from "../dom.js";
import { avatarsBySession } from "../drawing/network.js";
import { reader, worded } from "../fields.js";
import { Panel } from "./panel.js";

/** @import { Client, Entity, Task } from "../../index.js" */
/** @import { Row } from "../dom.js" */
/** @import { Scene } from "../drawing/scene.js" */
/** @import { TypeSchema } from "../fields.js" */

/** The selected entity's roles, nodes and tasks. */
export class Inspector extends Panel {
  #rows = new Rows();
  #client;
  #scene;
  #wording;

  /**
   * @param {Client} client
   * @param {Scene} scene
   * @param {import("./wording.js").Wording} wording
   */
  constructor(client, scene, wording) {
    super("Entity");
    this.#client = client;
    this.#scene = scene;
    this.#wording = wording;
    this.toggle.hidden = true;
    this.body.append(this.#rows.element);
  }

  /** @param {Entity | null} entity */
  select(entity) {
    this.#scene.selected = entity;
    this.show(Boolean(entity));
  }

  /** @override @param {boolean} isOpen */
  show(isOpen) {
    if (!isOpen) this.#scene.selected = null;
    super.show(isOpen);
  }

  /** @override */
  update() {
    const { selected, styles } = this.#scene;
    const type = selected && styles.get(selected.typeName)?.type;
    if (!selected || !type) return this.show(false);
    const entity = (this.#scene.selected = this.#client.world.get(selected.id) ?? selected);
    setText(this.heading, this.#scene.title(entity) + (entity.alive ? "" : " (gone)"));
    const tasks = this.#client.tasksOf(entity).flatMap((task) => taskRows(task, 0));
    this.#rows.show([
      { name: entity.typeName, value: `id ${entity.id}` },
      {
        name: "authority",
        value: `${this.#who(entity.authorityId) ?? "server"}, epoch ${entity.epoch}`,
      },
      { name: "controller", value: this.#who(entity.controllerId) ?? "none" },
      ...type.nodes.slice(1).flatMap((node) => this.#nodeRows(entity, node)),
      ...(tasks.length ? [{ name: "tasks" }, ...tasks] : []),
    ]);
  }

  /** @param {number | null} sessionId */
  #who(sessionId) {
    if (!sessionId) return null;
    if (sessionId === this.#client.sessionId) return "you";
    const avatar = avatarsBySession(this.#client).get(sessionId);
    return avatar ? this.#scene.title(avatar) : `session ${sessionId}`;
  }

  /** @type {(entity: Entity, node: TypeSchema["nodes"][number]) => Row[]} */
  #nodeRows(entity, node) {
    const values = reader(node.path)(entity);
    if (!values || !node.fields.length || node.traits?.kind === "tasks") return [];
    const rows = node.fields.map((field) => {
      const value = values[field.name];
      const onPress = field.kind === "ref" && value ? () => this.select(value) : undefined;
      return { ...this.#wording.row(field.name, value, field), onPress };
    });
    return [{ name: node.path + (node.audience === "everyone" ? "" : " · private") }, ...rows];
  }
}

/** A root task with its fields, and its subtasks by name. @type {(task: Task, depth: number) => Row[]} */
function taskRows({ typeName: name, status, fields, children }, depth) {
  const indent = "\u2003".repeat(depth);
  return [
    { name: indent + name, value: status },
    ...Object.entries(depth ? {} : fields).map(([field, value]) => ({
      name: `${indent}\u2003· ${field}`,
      value: worded(value),
    })),
    ...children.flatMap((subtask) => taskRows(subtask, depth + 1)),
  ];
}
