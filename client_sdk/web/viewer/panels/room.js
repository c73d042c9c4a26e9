import { button, element, Rows, setText } from "../dom.js";
import { spoken, worded } from "../fields.js";
import { input } from "../forms/entries.js";
import { goToRooms, linkTo } from "../rooms/address.js";
import { Panel } from "./panel.js";

/** @import { Client, RoomInfo } from "../../index.js" */

/** @param {RoomInfo} room */
export const seatsOf = ({ players, seats }) =>
  seats === null ? `${players}` : `${players} of ${seats}`;

/** The room that the player is in: its code, a link for friends, and the way out. */
export class RoomPanel extends Panel {
  #code = element("p", "ow-code");
  #link = input({ readOnly: true, ariaLabel: "Link to this room" });
  #copy = button("Copy link", () => this.#copyLink());
  #rows = new Rows();
  #client;

  /** @param {Client} client */
  constructor(client) {
    super("Room");
    this.#client = client;
    const leave = button("Leave", () => (client.close(), goToRooms()));
    const buttons = element("div", "ow-form", this.#link, this.#copy, leave);
    this.body.append(this.#code, this.#rows.element, buttons);
  }

  /** @override */
  update() {
    const { room, isSpectator } = this.#client;
    if (!room) return;
    setText(this.heading, room.label || "Room");
    setText(this.#code, room.code);
    if (this.#link.value !== linkTo(room)) this.#link.value = linkTo(room);
    // Without a limit on seats, the server does not tell of each join.
    const counts = [
      { name: "players", value: seatsOf(room) + (room.locked ? ", locked" : "") },
      ...(room.spectators ? [{ name: "watching", value: String(room.spectators) }] : []),
    ];
    this.#rows.show([
      ...(isSpectator ? [{ name: "you are", value: "a spectator" }] : []),
      ...(room.seats === null ? [] : counts),
      ...Object.entries(room.options).map(([name, value]) => ({
        name: spoken(name),
        value: worded(value),
      })),
    ]);
  }

  async #copyLink() {
    this.#link.select();
    try {
      await navigator.clipboard.writeText(this.#link.value);
    } catch {
      // A page that came over plain HTTP has no clipboard API. Failing this too, the link stays selected.
      if (!document.execCommand("copy")) return;
    }
    this.#link.blur();
    setText(this.#copy, "Copied");
    setTimeout(() => setText(this.#copy, "Copy link"), 2000);
  }
}
