import { element } from "../dom.js";
import { spoken } from "../fields.js";
import { isTalk } from "../talk/loading.js";
import { Panel } from "./panel.js";

/** @import { Client, GameEvent } from "../../index.js" */
/** @import { Wording } from "./wording.js" */

const MOST_KEPT = 200;
const AT_THE_END_PX = 24;

/** @type {(client: Client, name: string) => boolean} */
const isListed = (client, name) => !name.startsWith("$") && !isTalk(client, name);

/** The latest events, the newest last. */
export class EventsPanel extends Panel {
  #log = element("div", "ow-log");
  /** Those that have no line yet. A busy game pays little while the panel is closed. @type {(() => HTMLElement)[]} */
  #unshown = [];
  #client;
  #wording;

  /** @param {{client: Client, wording: Wording}} parts */
  constructor({ client, wording }) {
    super("Events");
    this.#client = client;
    this.#wording = wording;
    this.#log.role = "log";
    this.#log.tabIndex = 0;
    this.body.append(this.#log);
    client.on(
      "event",
      (event) => isListed(client, event.typeName) && this.#add(() => this.#lineFor(event)),
    );
    client.on("broadcast", (text) => this.#add(() => line("Broadcast", text)));
  }

  /** Call it on each welcome. */
  suitGame() {
    this.#unshown = [];
    this.#log.replaceChildren();
    this.offer(
      Boolean(this.#client.schema?.events.some(({ name }) => isListed(this.#client, name))),
    );
  }

  /** @override */
  update() {
    const log = this.#log;
    if (!this.#unshown.length) return;
    const wasAtTheEnd = log.scrollHeight - log.scrollTop - log.clientHeight < AT_THE_END_PX;
    log.append(...this.#unshown.splice(0).map((make) => make()));
    while (log.children.length > MOST_KEPT) log.firstChild?.remove();
    if (wasAtTheEnd) log.scrollTop = log.scrollHeight;
  }

  /** @param {() => HTMLElement} make */
  #add(make) {
    if (this.#unshown.push(make) > MOST_KEPT) this.#unshown.shift();
  }

  /** @param {GameEvent} event */
  #lineFor({ typeName, ...values }) {
    const fields = this.#client.schema?.events.find(({ name }) => name === typeName)?.fields ?? [];
    const parts = Object.values(values).flatMap((value, at) => [
      element("small", "", spoken(fields[at].name)),
      " ",
      element("bdi", "", this.#wording.value(value, fields[at])),
      " ",
    ]);
    return line(typeName, ...parts);
  }
}

/** @type {(title: string, ...parts: (Node | string)[]) => HTMLElement} */
const line = (title, ...parts) => element("p", "", element("b", "", title), " ", ...parts);
