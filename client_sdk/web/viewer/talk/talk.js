/** The talk kit in the viewer: an offer when a resident is near, and then the conversation. */

import { isTyping } from "../../input/devices.js";
import { button, element, setText } from "../dom.js";
import { Card } from "./card.js";
import { hasTalk } from "./loading.js";

/** @import { Client, Entity } from "../../index.js" */
/** @import { Scene } from "../drawing/scene.js" */

// Less than the reach, so that one who walks away is still in it when the command arrives.
const OFFERED_WITHIN = 0.85;
const REFUSAL_MS = 2500;
const LINGER_MS = 6000;
/** @type {Record<string, string>} */
const ENDINGS = {
  too_far: "You are too far apart to talk.",
  called_away: "They have been called away.",
};

export class Talk {
  #label = element("span", "");
  #offer = button("", () => this.#begin(), "ow-talk-offer");
  #card = new Card({ onSay: (text) => this.#say(text), onClose: () => this.#leave() });
  element = element("div", "ow-talking", this.#offer, this.#card.element);
  /** @type {Entity | null} */
  #offered = null;
  /** With whom the card's lines were spoken. @type {number | undefined} */
  #partnerId;
  #isTalking = false;
  /** Lines that were on their way when the player left must not open the card again. */
  #isLeaving = false;
  #endedAtMs = 0;
  #reachM = 0;
  #refusal = { text: "", untilMs: 0 };
  #client;
  #scene;

  /** @param {{client: Client, scene: Scene}} parts */
  constructor({ client, scene }) {
    this.#client = client;
    this.#scene = scene;
    this.#offer.append(element("kbd", "", "Enter"), this.#label);
    this.#offer.hidden = true;
    const href = new URL("talk.css", import.meta.url).href;
    const sheet = Object.assign(element("link", ""), { rel: "stylesheet", href });
    this.element.hidden = true;
    sheet.addEventListener("load", () => (this.element.hidden = false));
    document.head.append(sheet);
    client.on("event", (event) => {
      if (event.typeName === "TalkLine" && !this.#isLeaving) this.#hear(event);
      if (event.typeName === "TalkEnded") this.#end(event.reason);
    });
    client.on("welcome", () => {
      this.#end("left");
      this.#askReach();
    });
    this.#askReach();
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  update() {
    const nowMs = performance.now();
    const { element: card } = this.#card;
    if (!this.#isTalking && nowMs > this.#endedAtMs + LINGER_MS && !card.matches(":hover"))
      card.hidden = true;
    this.#offered = this.#isTalking ? null : this.#nearest();
    const isRefused = !this.#isTalking && nowMs < this.#refusal.untilMs;
    this.#offer.hidden = !this.#offered && !isRefused;
    setText(this.#label, isRefused ? this.#refusal.text : `Talk to ${this.#offered?.persona.name}`);
  }

  /** Only a client that predicts is told the tunables. */
  #askReach() {
    if (!hasTalk(this.#client)) return;
    this.#client.command("TalkReach").then(
      (reachM) => (this.#reachM = reachM),
      () => {}, // the link has ended, and the next welcome asks again
    );
  }

  /** The selected resident if it is in reach, or else the nearest who is awake. */
  #nearest() {
    const client = this.#client;
    const from = client.me?.transform;
    if (!from || client.status !== "playing" || !hasTalk(client)) return null;
    if (client.me?.rider?.vehicle) return null;
    let nearest = null;
    const withinM = Number(client.tunables.talk_reach_m ?? this.#reachM) * OFFERED_WITHIN;
    let leastM = withinM;
    for (const { name, placed, nodes } of client.schema?.types ?? []) {
      if (!placed || !nodes.some(({ path }) => path === "persona")) continue;
      for (const entity of client.world.all(name)) {
        const { x, y, z } = entity.transform;
        const farM = Math.hypot(x - from.x, y - from.y, z - from.z);
        if (entity === this.#scene.selected && farM <= withinM) return entity;
        const isFree = !["asleep", "talking"].includes(entity.persona.doing);
        if (farM < leastM && isFree && !entity.health?.is_dead) [nearest, leastM] = [entity, farM];
      }
    }
    return nearest;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.isComposing || event.repeat) return;
    if (event.key === "Escape" && this.#card.isOpen) this.#leave();
    const isOnPage = !isTyping() && !document.activeElement?.matches("button, a, [role=button]");
    if (event.key === "Enter" && isOnPage) this.#begin();
  }

  #begin() {
    if (!this.#offered?.alive) return;
    this.#isLeaving = false;
    this.#client.command("TalkTo", { resident: this.#offered }).catch((error) => {
      this.#refusal = { text: sentence(error), untilMs: performance.now() + REFUSAL_MS };
      if (error.code === "out_of_reach") this.#askReach();
    });
  }

  /** @param {Record<string, any>} line */
  #hear({ resident, name, text, suggestions }) {
    if (!this.#isTalking) {
      this.#card.open(name, resident?.persona.character ?? "", resident?.id === this.#partnerId);
      [this.#isTalking, this.#partnerId] = [true, resident?.id];
      this.update();
    }
    this.#card.addTheirs(text, suggestions ?? []);
  }

  /** @param {string} text */
  #say(text) {
    const line = this.#card.addOwn(text);
    this.#client.command("TalkSay", { text }).catch((error) => {
      this.#card.refuse(line, sentence(error));
      if (error.code === "no_conversation") this.#end("left");
    });
  }

  #leave() {
    if (this.#isTalking) {
      this.#isLeaving = true;
      const done = () => (this.#isLeaving = false);
      this.#client.command("TalkLeave").then(done, done);
    }
    this.#end("left");
    this.#card.close();
  }

  /** @param {string} reason */
  #end(reason) {
    if (!this.#isTalking) return;
    [this.#isTalking, this.#endedAtMs] = [false, performance.now()];
    this.#card.end(ENDINGS[reason] ?? "The conversation is over.");
  }
}

/** @param {Error} error */
const sentence = ({ message }) => `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
