/** The page on which a player picks a room, before the viewer starts. */

import { listing } from "../../session/rooms.js";
import { button, element, setText, submit, whenStyled } from "../dom.js";
import { spoken, worded } from "../fields.js";
import { input, labelled } from "../forms/entries.js";
import { Fieldset, form } from "../forms/fieldset.js";
import { seatsOf } from "../panels/room.js";
import { picksRoom, playerName, query, rememberName, takeToken } from "./address.js";

/** @import { RoomInfo } from "../../index.js" */
/** @import { Listing } from "../../session/rooms.js" */
/** @import { ViewerOptions } from "../viewer.js" */
/** @typedef {Pick<ViewerOptions, "url" | "token">} Server */

const REFRESH_MS = 3000;

/**
 * Lets the player pick a room, if the game lets clients create them and the address picks none.
 * @param {Server} [given] As for `startViewer`.
 * @returns {Promise<ViewerOptions>} for `startViewer`
 */
export async function pickRoom({ url, token } = {}) {
  const pageToken = takeToken();
  const list = () => listing(url, { token: token ?? pageToken }, 1);
  // If the list cannot be had, the viewer's own join will show why.
  const first = picksRoom() ? null : await list().catch(() => null);
  if (!first || !(first.clients_create || query().has("rooms"))) return { url, token };
  return { url, token, ...(await new Promise((resolve) => new Picker(list, first, resolve))) };
}

/** @type {(title: string, ...children: Node[]) => HTMLElement} */
function card(title, ...children) {
  const made = element("section", "ow-card ow-panel", element("h2", "", title), ...children);
  made.ariaLabel = title;
  return made;
}

class Picker {
  #name = input({ value: playerName(), required: true, maxLength: 32, pattern: ".*\\S.*" });
  #list = element("div", "ow-rooms");
  #note = element("p", "ow-detail");
  #shown = "";
  #fetchList;
  #resolve;
  #root;
  #timer;

  /**
   * @param {() => Promise<Listing>} fetchList
   * @param {Listing} first
   * @param {(choice: ViewerOptions) => void} resolve
   */
  constructor(fetchList, first, resolve) {
    this.#fetchList = fetchList;
    this.#resolve = resolve;
    if (["", "Overworld"].includes(document.title)) document.title = `${first.game} · Overworld`;
    const quick = button("Quick match", () => this.#choose({ match: {} }), "ow-primary");
    const top = element("div", "ow-form", labelled("Your name", this.#name), quick);
    const sides = [
      this.#codeCard(first),
      ...(first.clients_create ? [this.#createCard(first)] : []),
    ];
    const page = element(
      "main",
      "ow-picker",
      element("header", "", element("h1", "", first.game), top),
      card("Rooms", this.#list, this.#note),
      element("div", "ow-dock", ...sides),
    );
    this.#root = element("div", "ow-viewer ow-page", whenStyled(page));
    document.body.prepend(this.#root);
    this.#show(first);
    this.#timer = setTimeout(this.#refresh, REFRESH_MS);
  }

  /** @param {Listing} rules */
  #codeCard(rules) {
    const code = input({
      required: true,
      pattern: ".*\\S.*",
      autocapitalize: "characters",
      spellcheck: false,
    });
    const parts = [labelled("Code", code), submit("Join")];
    const watch = () => code.reportValidity() && this.#choose({ code: code.value, spectate: true });
    if (rules.spectators) parts.push(button("Watch", watch));
    const join = () => this.#choose({ code: code.value });
    return card("Have a code?", form("Join by code", join, ...parts));
  }

  /** @param {Listing} rules */
  #createCard(rules) {
    const options = new Fieldset(rules.options.fields);
    const label = input({ maxLength: 64, placeholder: "optional" });
    const listed = input({ type: "checkbox", checked: true });
    const create = () =>
      this.#choose({ create: options.read(), label: label.value.trim(), listed: listed.checked });
    const title = labelled("Label", label);
    title.classList.add("ow-whole");
    const parts = [title, ...options.elements, labelled("Listed", listed), submit("Create")];
    return card("New room", form("Create a room", create, ...parts));
  }

  #refresh = async () => {
    try {
      if (!document.hidden) this.#show(await this.#fetchList());
    } catch (error) {
      setText(this.#note, /** @type {Error} */ (error).message);
    }
    if (this.#root.isConnected) this.#timer = setTimeout(this.#refresh, REFRESH_MS);
  };

  /** @param {Listing} page */
  #show({ rooms, next, spectators }) {
    const more = next === null ? "" : `These are the oldest ${rooms.length}.`;
    setText(this.#note, rooms.length ? more : "No room is open.");
    // An unchanged list is left alone, so that it keeps the focus.
    if (this.#shown === (this.#shown = JSON.stringify(rooms))) return;
    this.#list.replaceChildren(...rooms.map((room) => this.#lineFor(room, spectators)));
    if (rooms.some(({ name }) => name === "default")) return;
    this.#list.append(button("Enter the main world", () => this.#choose({}), "ow-wide"));
  }

  /** @type {(room: RoomInfo, places: number) => HTMLElement} */
  #lineFor(room, places) {
    const { code, locked, players, seats } = room;
    const title = room.label || (room.name.includes(code) ? `Room ${code}` : room.name);
    const options = Object.entries(room.options).map(
      ([name, value]) => `${spoken(name)} ${worded(value)}`,
    );
    const detail = element("p", "ow-detail", [code, ...options].join(" · "));
    const refusal = locked ? "Locked" : players >= (seats ?? Infinity) ? "Full" : "";
    const join = button(refusal || "Join", () => this.#choose({ code }), "ow-primary");
    const watch = button("Watch", () => this.#choose({ code, spectate: true }));
    join.disabled = Boolean(refusal);
    watch.disabled = room.spectators >= places;
    watch.hidden = !places;
    const about = element("div", "", element("h2", "", title), detail);
    const line = element("article", "", about, element("span", "", seatsOf(room)), watch, join);
    line.ariaLabel = title;
    return line;
  }

  /** @param {ViewerOptions} choice */
  #choose(choice) {
    if (!this.#name.reportValidity()) return;
    const name = this.#name.value.trim();
    rememberName(name);
    clearTimeout(this.#timer);
    this.#root.remove();
    this.#resolve({ name, ...choice });
  }
}
