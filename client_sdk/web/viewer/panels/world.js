import { Rows } from "../dom.js";
import { worded } from "../fields.js";
import { Panel } from "./panel.js";

/** @import { Client, Entity } from "../../index.js" */
/** @import { Row } from "../dom.js" */
/** @import { Scene } from "../drawing/scene.js" */

const MOST_LISTED = 100;

/** The world's state, a legend of the types, and the entities that have no place on the canvas. */
export class WorldPanel extends Panel {
  #rows = new Rows();
  #parts;

  /** @param {{client: Client, scene: Scene, select: (entity: Entity) => void}} parts */
  constructor(parts) {
    super("World");
    this.#parts = parts;
    this.body.append(this.#rows.element);
  }

  /** @override */
  update() {
    const { client, scene } = this.#parts;
    const state = this.#stateRows();
    const legend = [...scene.styles].map(([name, { color }]) => ({
      name,
      color,
      value: client.world.all(name).length.toLocaleString("en"),
    }));
    this.#rows.show([
      { name: "tick", value: client.tick.toLocaleString("en") },
      ...(state.length ? [{ name: "state" }, ...state] : []),
      ...(legend.length ? [{ name: "in scope" }, ...legend] : []),
      ...this.#unplacedRows(),
    ]);
  }

  /** @returns {Row[]} */
  #stateRows() {
    const { schema, world } = this.#parts.client;
    const nodes = schema?.types.find((type) => type.name === "$state")?.nodes.slice(1) ?? [];
    return nodes.flatMap(({ path, fields }) => {
      const names = path.split(".").slice(1);
      const values = names.reduce((node, name) => node?.[name], world.state);
      return values
        ? fields.map((f) => ({
            name: [...names, f.name].join("."),
            value: worded(values[f.name], f),
          }))
        : [];
    });
  }

  /** @returns {Row[]} */
  #unplacedRows() {
    const { client, scene, select } = this.#parts;
    const types = [...scene.styles.values()]
      .map((style) => style.type)
      .filter((type) => !type.placed);
    const entities = types.flatMap((type) => client.world.all(type.name));
    const rows = entities.slice(0, MOST_LISTED).map((entity) => ({
      name: scene.title(entity),
      value: entity.controllerId === client.sessionId ? "yours" : entity.typeName,
      onPress: () => select(entity),
    }));
    const more =
      entities.length > MOST_LISTED
        ? [{ name: `and ${entities.length - MOST_LISTED} more`, value: "" }]
        : [];
    return rows.length ? [{ name: "with no position" }, ...rows, ...more] : [];
  }
}
