import { element, setText } from "../dom.js";
import { spoken } from "../fields.js";

/** @import { GameEvent } from "../../index.js" */
/** @typedef {[title: string, words: string, tone: "good" | "bad" | "small"]} News */

const SHOWN_MS = 4500;
const MOST_SHOWN = 3;

/** @type {Record<string, News>} */
const PURSUITS = {
  arrested: ["Arrested", "", "bad"],
  escaped: ["Got away", "The police have given up.", "good"],
};

/** The mission's line, and a banner for each thing that befalls the player. */
export class Banners {
  #line = element("p", "ow-line");
  #news = element("div", "ow-news");
  element = element("div", "ow-banners", this.#news, this.#line);
  #parts;

  /** @param {import("./action.js").Parts} parts */
  constructor(parts) {
    this.#parts = parts;
    this.#line.role = this.#news.role = "status";
    parts.client.on("event", (event) => {
      const news = this.#newsOf(event);
      if (news) this.#show(news);
    });
  }

  /** @param {GameEvent} event @returns {News | undefined} */
  #newsOf(event) {
    const [{ typeName }, { me }] = [event, this.#parts.client];
    if (typeName === "MissionEnded")
      return [`Mission ${event.outcome}`, event.text, event.outcome === "passed" ? "good" : "bad"];
    if (!me) return undefined;
    if (typeName === "WantedChanged" && event.player === me) return PURSUITS[event.reason];
    if (typeName === "PickedUp" && event.by === me)
      return [`${spoken(event.name)}${event.amount ? ` +${event.amount}` : ""}`, "", "small"];
    if (typeName !== "Died" || event.victim !== me) return undefined;
    return ["You died", `Cause: ${this.#causeOf(event)}`, "bad"];
  }

  /** @param {GameEvent} death */
  #causeOf({ by, cause, weapon }) {
    const { cast, client, scene } = this.#parts;
    if (by?.controllerId && by !== client.me) return scene.title(by);
    const who = cast.node(by, "appearance")?.species ?? cast.node(by, "uniform")?.service;
    return spoken(who || weapon || cause);
  }

  /** @param {News} news */
  #show([title, words, tone]) {
    const banner = element("div", `ow-${tone}`, element("h2", "", title), element("p", "", words));
    this.#news.append(banner);
    if (this.#news.children.length > MOST_SHOWN) this.#news.firstChild?.remove();
    setTimeout(() => banner.remove(), SHOWN_MS);
  }

  update() {
    setText(this.#line, this.#parts.cast.own("guide")?.text ?? "");
  }
}
