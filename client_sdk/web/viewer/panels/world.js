import { Rows } from "../dom.js";
import { reader } from "../fields.js";
import { Panel } from "./panel.js";

/** @import { Client, Entity } from "../../index.js" */
/** @import { Row } from "../dom.js" */
/** @import { Scene } from "../drawing/scene.js" */

const MOST_LISTED = 100;

/** The world's state, a legend of the types, and the entities that have no place on the canvas. */
export class WorldPanel extends Panel {
  #rows = new Rows();
  #parts;

  /** @param {{client: Client, scene: Scene, wording: import("./wording.js").Wording, select: (entity: Entity) => void}} parts */
  constructor(parts) {
    super("World");
    this.#parts = parts;
    this.body.append(this.#rows.element);
  }

  /** @override */
  update() {
    const { client, scene } = this.#parts;
    const state = this.#stateRows();
    if (!scene.placedStyles.length) return this.#rows.show([...state, ...this.#unplacedRows(true)]);
    const legend = [...scene.styles].map(([name, { color }]) => ({
      name,
      color,
      value: client.world.all(name).length.toLocaleString("en"),
    }));
    this.#rows.show([
      { name: "tick", value: client.tick.toLocaleString("en") },
      ...(state.length ? [{ name: "state" }, ...state] : []),
      ...(legend.length ? [{ name: "in scope" }, ...legend] : []),
      ...this.#unplacedRows(false),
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
        ? fields.map((f) =>
            this.#parts.wording.row([...names, f.name].join("."), values[f.name], f),
          )
        : [];
    });
  }

  /** The player's own come first. @param {boolean} withFields @returns {Row[]} */
  #unplacedRows(withFields) {
    const { client, scene, select } = this.#parts;
    const types = [...scene.styles.values()]
      .map((style) => style.type)
      .filter((type) => !type.placed);
    const entities = types.flatMap((type) => client.world.all(type.name));
    const isOwn = (/** @type {Entity} */ entity) => entity.controllerId === client.sessionId;
    entities.sort((one, other) => Number(isOwn(other)) - Number(isOwn(one)));
    const rows = entities.slice(0, MOST_LISTED).flatMap((entity) => [
      {
        name: scene.title(entity),
        value: isOwn(entity) ? "yours" : entity.typeName,
        isTitle: withFields,
        onPress: () => select(entity),
      },
      ...(withFields ? this.#fieldRows(entity) : []),
    ]);
    const more =
      entities.length > MOST_LISTED
        ? [{ name: `and ${entities.length - MOST_LISTED} more`, value: "" }]
        : [];
    return [
      ...(rows.length && !withFields ? [{ name: "with no position" }] : []),
      ...rows,
      ...more,
    ];
  }

  /** All but the field that titles it. @param {Entity} entity @returns {Row[]} */
  #fieldRows(entity) {
    const { scene, wording } = this.#parts;
    const nodes = scene.styles.get(entity.typeName)?.type.nodes.slice(1) ?? [];
    const names = nodes.flatMap(({ fields }) => fields.map(({ name }) => name));
    return nodes.flatMap(({ path, fields, traits }) => {
      const values = !traits && reader(path)(entity);
      return (values ? fields : [])
        .filter(({ name, kind }) => kind !== "text" || values[name] !== scene.title(entity))
        .map((field) => {
          const isShared = names.indexOf(field.name) !== names.lastIndexOf(field.name);
          return wording.row(
            isShared ? `${path}.${field.name}` : field.name,
            values[field.name],
            field,
          );
        });
    });
  }
}
