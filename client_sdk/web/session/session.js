import { Drawing } from "../drawing/drawing.js";
import { Malformed } from "../errors.js";
import { Layout, propertyFor } from "../mirror/schema.js";
import { roomInfo } from "./rooms.js";

/** @typedef {import("./callbacks.js").GameEvent} GameEvent */
/**
 * @typedef {object} Welcome
 * @property {number} session
 * @property {string} world
 * @property {string} game
 * @property {number} [tick]
 * @property {Uint8Array} secret
 * @property {number} resume_s
 * @property {number} commands_received
 * @property {number} view_m
 * @property {unknown} room
 * @property {boolean} spectator
 * @property {"realtime" | "lockstep"} pace
 * @property {number} moves
 * @property {[moves: number, items: any[][]] | null} answers
 * @property {string[]} [fallbacks]
 * @property {number | null} [inputs_applied]
 * @property {Record<string, Record<string, any>>} looks
 * @property {Record<string, string>} [assets]
 * @property {import("../mirror/schema.js").Schema} schema
 * @property {string} schema_hash
 */

const MAX_TICK_HZ = 1000;

/** One stay in one world: what its welcome and its mail have said. It outlives a link. */
export class Session {
  stage = "running";
  /** @type {Record<string, any>} */
  tunables = {};
  /** @type {number | null} */
  avatarId = null;
  #mailSeen = 0;

  /** @param {Welcome} welcome */
  constructor(welcome) {
    const { tick_hz: tickHz, types } = welcome.schema;
    if (!(tickHz > 0 && tickHz <= MAX_TICK_HZ)) throw new Malformed(`the tick rate is ${tickHz}`);
    this.welcome = welcome;
    this.tick = welcome.tick ?? 0;
    if (!Number.isSafeInteger(this.tick)) throw new Malformed("the tick is not a whole number");
    this.schema = welcome.schema;
    const isNamed = (/** @type {{name: string}} */ { name }) => typeof name === "string";
    for (const struct of [...this.schema.events, ...this.schema.commands])
      if (![struct, ...struct.fields].every(isNamed)) throw new Malformed("a name is not text");
    this.viewM = welcome.view_m;
    this.room = roomInfo(welcome.room);
    this.isSpectator = Boolean(welcome.spectator);
    this.isLockstep = welcome.pace === "lockstep";
    this.layouts = types.map((type) => new Layout(type, tickHz));
    this.drawing = new Drawing(tickHz);
  }

  /** @param {Welcome} welcome that of a new link to this session */
  resume(welcome) {
    this.viewM = welcome.view_m;
    this.room = roomInfo(welcome.room);
  }

  /** @param {number} low32 the tick as a snapshot has it */
  noteTick(low32) {
    this.tick += (low32 - this.tick) >>> 0;
  }

  /**
   * Acts on the items that are new.
   * @param {any} mail
   * @param {import("./commands.js").Commands} commands
   * @param {import("../mirror/world.js").World} world
   * @returns {(["event", GameEvent] | ["broadcast", string])[]} what the user is to hear of
   */
  readMail(mail, commands, world) {
    const [first, ...items] = Array.isArray(mail) ? mail : [];
    if (!Number.isSafeInteger(first) || !items.every(Array.isArray))
      throw new Malformed("mail is not a numbered list");
    /** @type {ReturnType<Session["readMail"]>} */
    const news = [];
    for (const item of items.slice(Math.max(0, this.#mailSeen + 1 - first))) {
      const [kind, a, b] = item;
      if (kind === "avatar") this.avatarId = a;
      else if (kind === "event") news.push([kind, this.#event(a, b, world)]);
      else if (kind === "broadcast") news.push([kind, String(a)]);
      else if (kind === "reply" || kind === "error") commands.answer(item);
      else if (kind === "room") this.room = roomInfo(a);
      else if (kind === "notice") console.warn("Overworld:", a);
      else if (kind === "terms") this.tunables = a;
      else if (kind === "stage") this.stage = a;
      else if (kind === "view") this.viewM = a;
    }
    this.#mailSeen = Math.max(this.#mailSeen, first + items.length - 1);
    return news;
  }

  /** @type {(typeName: string, values: Record<string, any>, world: import("../mirror/world.js").World) => GameEvent} */
  #event(typeName, values, world) {
    const type = this.schema.events.find((each) => each.name === typeName);
    if (!type) throw new Malformed("the game has no such event");
    if (Object(values) !== values) throw new Malformed(`the event ${typeName} has no fields`);
    const fields = type.fields.map(({ name, kind }) => [
      propertyFor(name, ["typeName"], Object.keys(values)),
      kind === "ref" ? world.get(values[name]) : values[name],
    ]);
    return { typeName, ...Object.fromEntries(fields) };
  }
}
