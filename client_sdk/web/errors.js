/** The session has ended, or could not begin. */
export class Disconnected extends Error {
  /**
   * @param {number} code the close code
   * @param {string} reason a sentence for people
   */
  constructor(code, reason) {
    super(reason);
    this.name = "Disconnected";
    this.code = code;
    this.reason = reason;
  }
}

/** A command was refused. */
export class CommandError extends Error {
  /**
   * @param {string} code `unknown`, `invalid`, `busy`, `failed`, `moved`, `spectator`, or one that the game chose
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.name = "CommandError";
    this.code = code;
  }
}

/** The server's bytes break the protocol. It is caught in one place, and ends the session. */
export class Malformed extends Error {
  name = "Malformed";
}
