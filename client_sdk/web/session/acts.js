/** @typedef {{resolve: () => void, reject: (error: Error) => void}} Waiting */

/** Calls of `client.act`, from the call to the snapshot that shows their step. */
export class Acts {
  /** @type {Waiting[]} */
  #unsent = [];
  /** Those whose input is on its way. In lockstep there is one such input at most. @type {Waiting[]} */
  #sent = [];

  get hasUnsent() {
    return this.#unsent.length > 0;
  }

  /** @returns {Promise<void>} */
  add() {
    return new Promise((resolve, reject) => this.#unsent.push({ resolve, reject }));
  }

  noteSent() {
    if (this.hasUnsent) this.#sent.push(...this.#unsent.splice(0));
  }

  noteApplied() {
    for (const { resolve } of this.#sent.splice(0)) resolve();
  }

  /** A new link or world has none of the inputs that were on their way. */
  sendAgain() {
    this.#unsent.unshift(...this.#sent.splice(0));
  }

  /** @param {Error} error */
  abandon(error) {
    this.sendAgain();
    for (const { reject } of this.#unsent.splice(0)) reject(error);
  }
}
