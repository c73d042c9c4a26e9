/** What has been learned of how one type of entity answers its input. */

import { fitRule, fitTurn, gainIn, median, push, wrapped } from "./fitting.js";

/** @import { Rule, Sample } from "./fitting.js" */

const MOST_SAMPLES = 48;
const SAMPLES_PER_GAIN = 5;
const EAGER_FITS = 10;
const EXACT_SHARE = 0.02;
export const STILL_M = 1e-6;

/**
 * Keeps the newest sample of each kind, so that a long straight walk crowds nothing out.
 * @template Value
 * @param {Map<string, Value>} memory
 * @param {string} kind
 * @param {Value} value
 */
function remember(memory, kind, value) {
  memory.delete(kind);
  memory.set(kind, value);
  if (memory.size > MOST_SAMPLES) memory.delete(memory.keys().next().value ?? "");
}

export class Model {
  /** @type {Rule | null} */
  rule = null;
  /** @type {(sample: Sample) => number} */
  #turn = (sample) => sample.headingBefore;
  /** @type {Map<string, Sample>} */
  #moves = new Map();
  /** @type {Map<string, Sample>} */
  #turns = new Map();
  /** By mode, the last few pushes, which follow a speed that changes. @type {Map<string, Sample[]>} */
  #recent = new Map();
  #wrongInARow = 0;

  /** The sample, with its move and heading as the model expects them. @type {(sample: Sample) => Sample} */
  expect(sample) {
    const { rule } = this;
    const expected = { ...sample, dx: sample.lastDx, dy: sample.lastDy };
    expected.heading = this.#turn(expected); // a push along the heading uses the new one
    [expected.dx, expected.dy] = [0, 0];
    if (rule) {
      const [x, y] = push(rule, expected);
      const gain =
        median((this.#recent.get(sample.mode) ?? []).map((each) => gainIn(rule, each))) ||
        rule.gain;
      expected.dx = rule.kept * sample.lastDx + gain * x;
      expected.dy = rule.kept * sample.lastDy + gain * y;
    }
    expected.heading = this.#turn(expected);
    return expected;
  }

  /** @param {Sample} sample A move that nothing blocked. */
  learnMove(sample) {
    const { x, y, mode, dx, dy, lastDx, lastDy, heading } = sample;
    const lengthM = Math.hypot(dx, dy);
    const isPushed = Boolean(x || y);
    if (lengthM < STILL_M && (isPushed || Math.hypot(lastDx, lastDy) < STILL_M)) return;
    const expected = this.expect(sample);
    const carried = Math.min(2, (dx * lastDx + dy * lastDy) / (lengthM ** 2 || 1));
    remember(
      this.#moves,
      [...[4 * x, 4 * y, 8 * carried, heading].map(Math.round), mode].join(),
      sample,
    );
    if (isPushed)
      remember(
        this.#recent,
        mode,
        [...(this.#recent.get(mode) ?? []), sample].slice(-SAMPLES_PER_GAIN),
      );
    const isWrong =
      Math.hypot(expected.dx - dx, expected.dy - dy) > EXACT_SHARE * lengthM + STILL_M;
    this.#wrongInARow = isWrong ? this.#wrongInARow + 1 : 0;
    // A fit takes a millisecond, so a game that no rule suits gets one only now and then.
    if (isWrong && (this.#wrongInARow < EAGER_FITS || this.#wrongInARow % EAGER_FITS === 0)) {
      this.rule = fitRule([...this.#moves.values()]) ?? this.rule;
    }
  }

  /** @param {Sample} sample */
  learnTurn(sample) {
    const { x, y, heading, headingBefore } = sample;
    const isWrong = Math.abs(wrapped(this.#turn(sample) - heading)) > 0.01;
    if (!isWrong && heading === headingBefore) return;
    remember(this.#turns, [2 * x, 2 * y, 4 * wrapped(heading)].map(Math.round).join(), sample);
    if (isWrong) this.#turn = fitTurn([...this.#turns.values()]);
  }
}
