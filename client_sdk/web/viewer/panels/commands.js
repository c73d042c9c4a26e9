import { CommandForm } from "../forms/command_form.js";
import { isTalk } from "../talk/loading.js";
import { Panel } from "./panel.js";

/** @import { Client, Entity } from "../../index.js" */
/** @import { Scene } from "../drawing/scene.js" */
/** @import { FieldSchema } from "../fields.js" */

const MOST_OFFERED = 200;

/** A form for each of the game's commands. */
export class CommandsPanel extends Panel {
  /** @type {CommandForm[]} */
  #forms = [];
  #client;
  #scene;

  /** @param {{client: Client, scene: Scene}} parts */
  constructor({ client, scene }) {
    super("Commands");
    this.#client = client;
    this.#scene = scene;
    this.body.addEventListener("submit", () => this.#forms.forEach((form) => form.forgetError()), {
      capture: true,
    });
  }

  /** Call it on each welcome. */
  suitGame() {
    const scope = {
      entities: (/** @type {Entity | null} */ first) => this.#offered(first),
      title: (/** @type {Entity} */ entity) =>
        this.#scene.title(entity) + (entity === this.#client.me ? " (you)" : ""),
    };
    const { schema } = this.#client;
    // A replay's commands belong to its timeline.
    const isReplay = schema?.events.some(({ name }) => name === "$playhead");
    const all = schema && !isReplay ? schema.commands : [];
    const commands = all.filter(({ name }) => !isTalk(this.#client, name));
    this.#forms = commands.map((command) => new CommandForm(this.#client, command, scope));
    this.body.replaceChildren(...this.#forms.map((form) => form.element));
    this.offer(commands.length > 0);
  }

  /** @override */
  update() {
    for (const form of this.#forms) form.update();
  }

  /**
   * What a press on an item does: it fills in the forms that have its fields, if any has.
   * @type {(fields: FieldSchema[]) => ((item: any) => void) | undefined}
   */
  fillerFor = (fields) => {
    const forms = this.#forms.filter((form) => form.takes(fields));
    if (!forms.length) return undefined;
    return (item) => {
      for (const form of forms) form.fill(fields, item);
      if (!this.isOpen) this.show(true);
      forms[0].element.scrollIntoView({ block: "nearest" });
    };
  };

  /** In a crowd, the one that was chosen and the one that is selected are always there. @param {Entity | null} chosen */
  #offered(chosen) {
    const { world, me } = this.#client;
    const some = [...world.all().slice(0, MOST_OFFERED), me, this.#scene.selected, chosen];
    return /** @type {Entity[]} */ ([...new Set(some)].filter((entity) => entity?.alive));
  }
}
