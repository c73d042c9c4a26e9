import { EasedPose } from "../drawing/eased_pose.js";
import { serverPose, shownPose, wrapped } from "../drawing/pose.js";

/** @typedef {import("../mirror/entity.js").Row} Row */
/** @typedef {import("../mirror/field.js").Field} Field */
/** @typedef {import("../drawing/pose.js").Pose} Pose */
/** @typedef {Record<string, any>} Input */
/** @typedef {(entity: import("../mirror/entity.js").Entity, input: Input, dtS: number) => void} BoundStep */
/**
 * @typedef {object} Controlled
 * @property {Field[]} fields those that a step can write
 * @property {any[]} values their prediction
 * @property {Set<Field>} written those that a step has changed
 * @property {Pose | null} pose the server's
 */

const MAX_AHEAD_S = 2;

/** Runs the game's step over the inputs that the server has yet to apply. */
export class Predictor {
  corrections = 0;
  /** @type {BoundStep | null} */
  step = null;
  /** @type {Map<Row, Controlled>} */
  #controlled = new Map();
  /** @type {Input[]} */
  #pending = [];
  #appliedNumber = 0;
  #tickHz = 1;
  #isRunning = true;
  /** The step of the last replay. A new one is not wrong for differing from it. @type {BoundStep | null} */
  #replayed = null;
  /** The step whose failure has been logged. @type {BoundStep | null} */
  #blamed = null;

  /**
   * Inputs are numbered afresh on each link.
   * @param {number} tickHz
   * @param {number} [resent] how many of the latest are sent again on this one
   */
  startLink(tickHz, resent = 0) {
    this.#tickHz = tickHz;
    this.#pending = resent ? this.#pending.slice(-resent) : [];
    this.#appliedNumber = 0;
    for (const [row, controlled] of this.#controlled) row.exact = controlled.pose = null;
  }

  /** @param {Input | null} input the one that was sent for this tick, if any */
  advance(input) {
    if (input) this.#pending.push(input);
    const runs = this.#pending.length <= this.#reach();
    for (const [row, controlled] of this.#controlled) {
      if (input && runs) this.#run(row, controlled, input);
      row.eased?.step(shownPose(row));
    }
  }

  /**
   * Goes back to the server's state, and runs the unacknowledged inputs again.
   * @param {import("../mirror/replica.js").Replica} replica
   * @param {{sessionId: number | null, appliedNumber: number, isRunning: boolean, nowMs: number}} snapshot
   * @returns {[import("../mirror/entity.js").Entity, Input[], Pose, Pose][]} what the server newly applied
   */
  reconcile(replica, { sessionId, appliedNumber, isRunning, nowMs }) {
    const wasWhole = this.#pending.length <= this.#reach();
    const applied = this.#pending.splice(0, (appliedNumber - this.#appliedNumber) & 0xffff);
    this.#appliedNumber = appliedNumber;
    this.#isRunning = isRunning;
    this.#findControlled(replica, sessionId);

    /** @type {ReturnType<Predictor["reconcile"]>} */
    const reports = [];
    const predictions = [...this.#controlled.values()].map(({ values }) => values);
    for (const [row, controlled] of this.#controlled) {
      const { fields, pose: before } = controlled;
      const after = (controlled.pose = row.layout.pose && serverPose(row));
      if (before && after && applied.length)
        reports.push([row.entity, applied, before, { ...after }]);

      row.showAll();
      controlled.values = fields.map((field) => row.value(field));
    }
    // Input by input, as on the server, since one entity may carry another.
    for (const input of this.#pending.slice(0, this.#reach()))
      for (const [row, controlled] of this.#controlled) this.#run(row, controlled, input);

    let wasWrong = false;
    for (const [n, [row, { fields, values, written, pose }]] of [...this.#controlled].entries()) {
      wasWrong ||= fields.some(
        (f, at) => written.has(f) && differ(f, predictions[n][at], values[at]),
      );

      if (!this.step || !pose) row.eased = null;
      else if (row.eased) row.eased.correct(shownPose(row), nowMs);
      else row.eased = new EasedPose(shownPose(row), row.layout.teleportMPerTick);
    }
    if (wasWrong && wasWhole && this.step && this.step === this.#replayed) this.corrections++;
    this.#replayed = this.step;
    return reports;
  }

  /** How many inputs the prediction may be ahead by. */
  #reach() {
    return this.step && this.#isRunning ? Math.ceil(MAX_AHEAD_S * this.#tickHz) : 0;
  }

  /** @type {(replica: import("../mirror/replica.js").Replica, sessionId: number | null) => void} */
  #findControlled(replica, sessionId) {
    for (const row of this.#controlled.keys()) {
      if (isPredictable(row, sessionId)) continue;
      this.#controlled.delete(row);
      row.exact = row.eased = null;
      row.showAll();
    }
    for (const rows of [replica.entered, replica.changed]) {
      for (const row of rows) {
        if (!isPredictable(row, sessionId) || this.#controlled.has(row)) continue;
        const fields = row.layout.fields.filter((field) => field.isStepped && field.nodeBit > 0);
        this.#controlled.set(row, { fields, values: [], written: new Set(), pose: null });
      }
    }
  }

  /** @type {(row: Row, controlled: Controlled, input: Input) => void} */
  #run(row, { fields, values, written }, input) {
    try {
      this.step?.(row.entity, input, 1 / this.#tickHz);
    } catch (error) {
      this.#blame(error);
    }
    for (const [at, field] of fields.entries()) {
      const node = row.nodes[field.nodeBit];
      const value = node[field.name];
      if (value === values[at]) continue;
      const wanted = field.objection(value);
      if (wanted)
        this.#blame(
          new TypeError(
            `${row.layout.name}'s ${field.name} takes ${wanted}, not ${String(value)}.`,
          ),
        );
      else values[at] = field.clamp(value);
      node[field.name] = values[at];
      written.add(field);
      if (!row.layout.pose?.includes(field)) continue;
      for (const part of row.layout.pose) written.add(part);
      row.isSteered = true;
    }
  }

  /** A step runs hundreds of times a second, so only its first failure is logged. @param {unknown} error */
  #blame(error) {
    if (this.#blamed !== this.step) console.error("Overworld: the step function failed.", error);
    this.#blamed = this.step;
  }
}

/** @type {(row: Row, sessionId: number | null) => boolean} */
function isPredictable({ entity }, sessionId) {
  return entity.controllerId === sessionId && entity.authorityId === null && entity.alive;
}

/** @type {(field: Field, one: any, other: any) => boolean} */
function differ(field, one, other) {
  if (field.kind === "angle") return Math.abs(wrapped(one - other)) * field.scale > 0.5;
  return field.kind === "float" ? Math.abs(one - other) * field.scale > 0.5 : one !== other;
}
