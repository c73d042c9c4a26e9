import { element, setText, submit } from "../dom.js";
import { worded } from "../fields.js";
import { Fieldset, form } from "./fieldset.js";

/** @import { Client, Schema } from "../../index.js" */
/** @import { FieldSchema } from "../fields.js" */

const MOST_REPLY_CHARS = 2000;

/** One command: its fields, a button that sends it, and its reply or its error. */
export class CommandForm {
  #answer = element("p", "ow-answer");
  #sent = 0;
  #client;
  #name;
  #fieldset;

  /**
   * @param {Client} client
   * @param {Schema["commands"][number]} command
   * @param {import("./entries.js").Scope} scope
   */
  constructor(client, { name, fields }, scope) {
    this.#client = client;
    this.#name = name;
    this.#fieldset = new Fieldset(fields, scope);
    this.#answer.ariaLive = "polite";
    const parts = [...this.#fieldset.elements, submit(name), this.#answer];
    this.element = form(name, () => this.#send(), ...parts);
  }

  update() {
    this.#fieldset.update();
  }

  /** An error is stale once the player has done something else. */
  forgetError() {
    if (this.element.dataset.state === "error") this.#show("", "");
  }

  /** Whether it has a like field for each of an item's. @param {FieldSchema[]} fields */
  takes(fields) {
    return fields.every((field) => this.#entryLike(field));
  }

  /** @type {(fields: FieldSchema[], item: Record<string, unknown>) => void} */
  fill(fields, item) {
    for (const field of fields) this.#entryLike(field)?.write(item[field.name]);
    this.forgetError();
  }

  /** @param {FieldSchema} other */
  #entryLike({ name, kind, choices }) {
    return this.#fieldset.entries.find(
      ({ field }) =>
        field.name === name && field.kind === kind && String(field.choices) === String(choices),
    );
  }

  async #send() {
    const serial = ++this.#sent;
    try {
      const values = this.#fieldset.read();
      this.#show("waiting", "");
      const reply = await this.#client.command(this.#name, values);
      for (const { field, read, write } of this.#fieldset.entries)
        if (field.kind === "text" && read() === values[field.name]) write(field.default);
      // With no reply to read, the button flashes, and nothing moves under the pointer.
      if (serial === this.#sent)
        this.#show("done", reply === null ? "" : worded(reply, undefined, MOST_REPLY_CHARS));
    } catch (error) {
      if (serial === this.#sent) this.#show("error", /** @type {Error} */ (error).message);
    }
  }

  /** @type {(state: string, text: string) => void} */
  #show(state, text) {
    this.element.dataset.state = state;
    setText(this.#answer, text);
  }
}
