/** Which step predicts the avatar: the physics kit's own for a character, or else a learned one. */

import { Learner } from "./learner.js";

/** @import { Client, Entity, Pose, Schema } from "../../index.js" */
/** @import { Input, Plan } from "./bindings.js" */
/** @typedef {{body: string, character?: string, rider?: string}} Paths Where a type has the physics kit's nodes. */

/** By type's name. A node is known by its fields, since a game names it as it likes. @param {Schema | null} schema */
function physicalTypes(schema) {
  /** @type {Map<string, Paths>} */
  const found = new Map();
  for (const { name, nodes } of schema?.types ?? []) {
    /** @param {string[]} wanted */
    const pathOf = (...wanted) =>
      nodes.find(({ fields }) => wanted.every((each) => fields.some((f) => f.name === each)))?.path;
    const body = pathOf("mass_kg", "buoyancy", "is_asleep");
    const character = pathOf("stance", "sprint_m_s", "down_s");
    if (body) found.set(name, { body, character, rider: pathOf("vehicle", "seat") });
  }
  return found;
}

export class Prediction {
  /** @type {Learner | null} */
  #learner;
  /** @type {import("./character_step.js").CharacterStep | null} */
  #exact = null;
  #types;
  #client;
  #plan;

  /** @param {Client} client @param {Plan} plan */
  constructor(client, plan) {
    this.#client = client;
    this.#plan = plan;
    this.#types = physicalTypes(client.schema);
    this.#learner = new Learner(client, plan);
    if (![...this.#types.values()].some(({ character }) => character)) return;
    import("./character_step.js")
      .then(({ CharacterStep }) => CharacterStep.open(client, this.#types))
      .then(
        (exact) => (this.#exact = exact),
        (error) => console.warn("Overworld: going on with no prediction.", String(error)),
      );
  }

  get state() {
    return this.#learner?.state ?? (this.#client.step ? "character controller" : "off");
  }

  /** Takes the client's `applied` event. @type {(entity: Entity, inputs: Input[], before: Pose, after: Pose) => void} */
  observe(entity, inputs, before, after) {
    const client = this.#client;
    if (client.me && this.#types.get(client.me.typeName)?.character) {
      const step = this.#exact?.stepFor(client.me) ?? null;
      this.#learner = null;
      if (client.step !== step) client.step = step;
    } else {
      this.#learner ??= new Learner(client, this.#plan);
      this.#learner.observe(entity, inputs, before, after);
    }
  }
}
