/** Finding the rule of movement that explains most of what the server did. */

/**
 * @typedef {object} Sample One input, and what it did.
 * @property {number} x The movement fields, from -1 to 1.
 * @property {number} y
 * @property {string} mode The buttons and choices, any of which may change the speed.
 * @property {number[]} aims The direction of each way that the input has of aiming.
 * @property {number} headingBefore
 * @property {number} heading
 * @property {number} dx The move, in metres.
 * @property {number} dy
 * @property {number} lastDx The move before it.
 * @property {number} lastDy
 */

/** @typedef {(x: number, y: number, heading: number) => [number, number]} Drive */

/**
 * @typedef {object} Rule A move is `kept` times the last one, plus `gain` times the push.
 * @property {Drive} drive
 * @property {(length: number) => number} divisor
 * @property {number} kept
 * @property {number} gain
 */

const TOLERANCE = 0.03; // as a share of a move
const TURN_TOLERANCE = 0.02; // radians

/** @type {Drive[]} The likeliest first, since the first wins a tie. A gain may be below 0. */
const DRIVES = [
  (x, y) => [x, y],
  (x, y) => [x, -y],
  (_, y, heading) => rotated(y, 0, heading),
  (x, y, heading) => rotated(y, -x, heading),
  (x, y, heading) => rotated(x, y, heading),
];

/** @type {Rule["divisor"][]} A diagonal is capped, or not; or every push has the same length. */
const DIVISORS = [(length) => Math.max(length, 1), () => 1, (length) => length || 1];

/**
 * @param {number} forward
 * @param {number} left
 * @param {number} heading
 * @returns {[number, number]}
 */
function rotated(forward, left, heading) {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return [forward * cos - left * sin, forward * sin + left * cos];
}

/**
 * @param {Pick<Rule, "drive" | "divisor">} rule
 * @param {Sample} sample
 * @returns {[number, number]}
 */
export function push({ drive, divisor }, sample) {
  const [x, y] = drive(sample.x, sample.y, sample.heading);
  const by = divisor(Math.hypot(x, y));
  return [x / by, y / by];
}

/**
 * The gain that a sample shows, or NaN if it had no push.
 * @param {Omit<Rule, "gain">} rule
 * @param {Sample} sample
 */
export function gainIn(rule, sample) {
  const [x, y] = push(rule, sample);
  const dx = sample.dx - rule.kept * sample.lastDx;
  const dy = sample.dy - rule.kept * sample.lastDy;
  return (dx * x + dy * y) / (x * x + y * y);
}

/** @param {number[]} values NaNs are left out. */
export function median(values) {
  const known = values.filter(Number.isFinite).sort((a, b) => a - b);
  return known[known.length >> 1] ?? NaN;
}

/** @param {number} angle */
export function wrapped(angle) {
  return Math.atan2(Math.sin(angle), Math.cos(angle));
}

/**
 * Counts agreement, not squared error, so that a few collisions do not bend the result.
 * @param {Sample[]} samples
 * @returns {Rule | null}
 */
export function fitRule(samples) {
  const coasting = samples.filter((each) => !each.x && !each.y);
  const coasted = median(
    coasting.map((s) => (s.dx * s.lastDx + s.dy * s.lastDy) / (s.lastDx ** 2 + s.lastDy ** 2)),
  );
  const modes = [...new Set(samples.map((each) => each.mode))];
  const groups = modes.map((mode) => samples.filter((each) => each.mode === mode));
  let [best, bestScore] = [/** @type {Rule | null} */ (null), 0];
  for (const drive of DRIVES) {
    for (const divisor of DIVISORS) {
      for (const kept of [0, coasted, leastSquaresKept({ drive, divisor }, samples)]) {
        if (!(kept >= 0 && kept <= 1 + 1e-6)) continue;
        const form = { drive, divisor, kept };
        /** @param {Sample[]} some */
        const ruleOf = (some) => ({ ...form, gain: median(some.map((s) => gainIn(form, s))) });
        const score = groups.reduce((sum, some) => sum + agreeing(ruleOf(some), some), 0);
        if (score > bestScore && ruleOf(samples).gain) [best, bestScore] = [ruleOf(samples), score];
      }
    }
  }
  return best;
}

/**
 * @param {Rule} rule
 * @param {Sample[]} samples
 */
function agreeing(rule, samples) {
  const gain = rule.gain || 0;
  return samples.filter((sample) => {
    const [x, y] = push(rule, sample);
    const offX = rule.kept * sample.lastDx + gain * x - sample.dx;
    const offY = rule.kept * sample.lastDy + gain * y - sample.dy;
    return Math.hypot(offX, offY) <= TOLERANCE * Math.hypot(sample.dx, sample.dy) + 1e-9;
  }).length;
}

/**
 * @param {Pick<Rule, "drive" | "divisor">} rule
 * @param {Sample[]} samples
 */
function leastSquaresKept(rule, samples) {
  let [lastLast, lastPush, pushPush, moveLast, movePush] = [0, 0, 0, 0, 0];
  for (const sample of samples) {
    const [x, y] = push(rule, sample);
    lastLast += sample.lastDx ** 2 + sample.lastDy ** 2;
    lastPush += sample.lastDx * x + sample.lastDy * y;
    pushPush += x * x + y * y;
    moveLast += sample.dx * sample.lastDx + sample.dy * sample.lastDy;
    movePush += sample.dx * x + sample.dy * y;
  }
  return (moveLast * pushPush - movePush * lastPush) / (lastLast * pushPush - lastPush ** 2);
}

/**
 * How the heading follows from an input: not at all, by its push, its move, an aim, or steering.
 * @param {Sample[]} samples
 * @returns {(sample: Sample) => number}
 */
export function fitTurn(samples) {
  const rate = median(samples.map((each) => wrapped(each.heading - each.headingBefore) / each.x));
  /** @type {((sample: Sample) => number)[]} */
  const turns = [
    (s) => s.headingBefore,
    ...(samples[0]?.aims ?? []).map((_, n) => (/** @type {Sample} */ s) => s.aims[n] ?? 0),
    (s) => (s.x || s.y ? Math.atan2(s.y, s.x) : s.headingBefore),
    (s) => (s.dx || s.dy ? Math.atan2(s.dy, s.dx) : s.headingBefore),
    (s) => s.headingBefore + (rate || 0) * s.x,
  ];
  const scores = turns.map(
    (turn) => samples.filter((s) => Math.abs(wrapped(turn(s) - s.heading)) < TURN_TOLERANCE).length,
  );
  return turns[scores.indexOf(Math.max(...scores))] ?? ((s) => s.headingBefore);
}
