import { button, element, setText } from "../dom.js";
import { roundTrip } from "./network.js";

/** @import { Client } from "../../index.js" */

/** The game's name and the link's state: a badge while all is well, and a notice when it is not. */
export class Status {
  #name = element("h1", "", "Overworld");
  #detail = element("span", "ow-detail");
  #title = element("h2", "");
  #reason = element("p", "");
  #retry = button("Try again", () => location.reload(), "ow-wide");
  badge = element("div", "ow-card ow-badge", element("span", "ow-lamp"), this.#name, this.#detail);
  notice = element("div", "ow-card ow-notice", this.#title, this.#reason, this.#retry);
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.notice.role = "status";
  }

  update() {
    const { gameName, worldName, status } = this.#client;
    const [title, reason] = this.#news();
    this.badge.dataset.status = this.notice.dataset.status = status;
    setText(this.#name, gameName ?? "Overworld");
    const world = worldName && worldName !== "default" ? `${worldName} · ` : "";
    setText(this.#detail, status === "playing" ? world + roundTrip(this.#client) : status);
    setText(this.#title, title);
    setText(this.#reason, reason);
    this.notice.hidden = !title;
    this.#retry.hidden = status !== "closed";
  }

  /** @returns {[title: string, reason: string]} */
  #news() {
    const { status, stage, schema, world, closeCode, closeReason } = this.#client;
    if (status === "connecting") return ["Connecting…", location.host];
    if (status === "reconnecting")
      return ["Reconnecting…", "The link was lost. You carry on when it is back."];
    if (status === "playing") {
      if (stage !== "running") return [`The world is ${stage}`, ""];
      const isEmpty = !world.size && !world.state;
      return isEmpty
        ? ["Nothing is in view", "The game has given you no entity of your own."]
        : ["", ""];
    }
    const reason = (closeReason ?? "").replace(/^./, (first) => first.toUpperCase());
    const wasUnanswered = closeCode === 1006 || closeCode === 4002;
    return [schema ? "Disconnected" : wasUnanswered ? "Cannot connect" : "Refused", reason];
  }
}
