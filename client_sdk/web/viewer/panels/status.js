import { button, element, setText, submit } from "../dom.js";
import { input, labelled } from "../forms/entries.js";
import { form } from "../forms/fieldset.js";
import { forgetToken, goToRooms, retryWith } from "../rooms/address.js";
import { roundTrip } from "./network.js";

/** @import { Client } from "../../index.js" */
/** @import { Scene } from "../drawing/scene.js" */

const NOT_AUTHENTICATED = 4020;

/** The game's name and the link's state: a badge while all is well, and a notice when it is not. */
export class Status {
  #name = element("h1", "", "Overworld");
  #detail = element("span", "ow-detail");
  #title = element("h2", "");
  #reason = element("p", "");
  #retry = button("Try again", () => location.reload(), "ow-wide");
  #rooms = button("Back to the rooms", goToRooms, "ow-wide");
  #token = input({ type: "password", required: true });
  #signIn = form(
    "Sign in",
    () => retryWith(this.#token.value.trim()),
    labelled("Token", this.#token),
    submit("Join"),
  );
  #said = element("p", "");
  broadcast = element("div", "ow-card ow-broadcast", this.#said);
  badge = element("div", "ow-card ow-badge", element("span", "ow-lamp"), this.#name, this.#detail);
  notice = element(
    "div",
    "ow-card ow-notice",
    this.#title,
    this.#reason,
    this.#signIn,
    this.#retry,
    this.#rooms,
  );
  #client;
  #scene;
  #isInRoom;

  /** @param {{client: Client, scene: Scene, isInRoom: boolean}} parts The last is whether the player picked a room. */
  constructor({ client, scene, isInRoom }) {
    this.#scene = scene;
    this.#isInRoom = isInRoom;
    this.#client = client;
    this.notice.role = "status";
    const dismiss = button("×", () => (this.broadcast.hidden = true), "ow-close");
    dismiss.ariaLabel = "Dismiss";
    Object.assign(this.broadcast, { role: "alert", hidden: true }).append(dismiss);
    client.on("status", () => client.closeCode === NOT_AUTHENTICATED && forgetToken());
    client.on("broadcast", (text) => {
      setText(this.#said, text);
      this.broadcast.hidden = false;
    });
  }

  update() {
    const { gameName, worldName, room, status, closeCode } = this.#client;
    const [title, reason] = this.#news();
    this.badge.dataset.status = this.notice.dataset.status = status;
    setText(this.#name, gameName ?? "Overworld");
    const place = this.#isInRoom ? room?.code : worldName;
    const world = place && place !== "default" ? `${place} · ` : "";
    setText(this.#detail, status === "playing" ? world + roundTrip(this.#client) : status);
    setText(this.#title, title);
    setText(this.#reason, reason);
    this.notice.hidden = !title;
    this.#signIn.hidden = closeCode !== NOT_AUTHENTICATED;
    this.#retry.hidden = status !== "closed";
    this.#rooms.hidden = this.#retry.hidden || !this.#isInRoom;
  }

  /** @returns {[title: string, reason: string]} */
  #news() {
    const { status, stage, schema, world, closeCode, closeReason } = this.#client;
    if (status === "connecting") return ["Connecting…", location.host];
    if (status === "reconnecting")
      return ["Reconnecting…", "The link was lost. You carry on when it is back."];
    if (status === "playing") {
      if (stage !== "running") return [`The world is ${stage}`, ""];
      if (this.#scene.isVeiled) return ["Fetching the land…", ""];
      const isEmpty = !world.entityCount && !world.state;
      return isEmpty
        ? ["Nothing is in view", "The game has given you no entity of your own."]
        : ["", ""];
    }
    const reason = (closeReason ?? "").replace(/^./, (first) => first.toUpperCase());
    if (closeCode === NOT_AUTHENTICATED) return ["Not signed in", reason];
    const wasUnanswered = closeCode === 1006 || closeCode === 4002;
    return [schema ? "Disconnected" : wasUnanswered ? "Cannot connect" : "Refused", reason];
  }
}
