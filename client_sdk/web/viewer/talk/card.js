import { button, element, setText, submit } from "../dom.js";

const MOST_KEPT = 100;
const MOST_CHARS = 200;

/** What was said, what could be said next, and a box to type in. */
export class Card {
  #name = element("h2", "");
  #about = element("span", "ow-detail");
  #log = element("div", "ow-talk-log");
  #thinking = element("p", "ow-theirs ow-thinking", "…");
  #suggestions = element("div", "ow-talk-suggestions");
  #input = element("input", "");
  #form = element("form", "ow-form", this.#input, submit("Say"));
  #onSay;

  /** @param {{onSay: (text: string) => void, onClose: () => void}} handlers */
  constructor({ onSay, onClose }) {
    this.#onSay = onSay;
    const close = Object.assign(button("×", onClose, "ow-close"), { ariaLabel: "Close" });
    const header = element("header", "", this.#name, this.#about, close);
    const parts = [header, this.#log, this.#suggestions, this.#form];
    this.element = element("section", "ow-card ow-talk", ...parts);
    Object.assign(this.element, { hidden: true, ariaLabel: "Conversation" });
    Object.assign(this.#log, { role: "log", tabIndex: 0 });
    Object.assign(this.#input, {
      type: "text",
      maxLength: MOST_CHARS,
      placeholder: "Say something",
      ariaLabel: "Say something",
      autocomplete: "off",
      enterKeyHint: "send",
    });
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = this.#input.value.trim();
      this.#input.value = "";
      if (text) onSay(text);
    });
  }

  get isOpen() {
    return !this.element.hidden;
  }

  /** @type {(name: string, about: string, keepsLines: boolean) => void} */
  open(name, about, keepsLines) {
    setText(this.#name, name);
    setText(this.#about, about.replaceAll("_", " "));
    if (!keepsLines) this.#log.replaceChildren();
    this.element.hidden = this.#form.hidden = false;
    // On a phone, the keyboard would cover the suggestions.
    if (!matchMedia("(pointer: coarse)").matches) this.#input.focus();
  }

  close() {
    this.#input.blur();
    this.element.hidden = true;
  }

  /** @param {string} text */
  addOwn(text) {
    const line = element("p", "ow-own", text);
    this.#add(line, this.#thinking);
    return line;
  }

  /** @type {(text: string, suggestions: string[]) => void} */
  addTheirs(text, suggestions) {
    this.#suggestions.replaceChildren(
      ...suggestions.map((each) => button(each, () => this.#onSay(each))),
    );
    this.#add(element("p", "ow-theirs", text));
  }

  /** Puts a line that the server refused back in the box. @type {(line: HTMLElement, why: string) => void} */
  refuse(line, why) {
    this.#input.value ||= line.textContent ?? "";
    line.remove();
    this.#add(element("p", "ow-note", why));
  }

  /** Leaves the lines to be read, and gives the keys back to the game. @param {string} why */
  end(why) {
    this.#input.blur();
    this.#form.hidden = true;
    this.#suggestions.replaceChildren();
    this.#add(element("p", "ow-note", why));
  }

  /** @param {...HTMLElement} lines */
  #add(...lines) {
    const log = this.#log;
    this.#thinking.remove();
    log.append(...lines.map((line) => Object.assign(line, { dir: "auto" })));
    while (log.children.length > MOST_KEPT) log.firstChild?.remove();
    log.scrollTop = log.scrollHeight;
  }
}
