// Plays seeded keys against several kinds of movement, four ticks from the server, and prints how
// the viewer's learned step did. The loop is the client's: reconcile, replay, then `applied`.

import { planFor } from "../../client_sdk/web/viewer/playing/bindings.js";
import { Learner } from "../../client_sdk/web/viewer/playing/learner.js";

const DT_S = 0.05;
const LAG_TICKS = 4;
const axis = (name) => ({ name, kind: "float", low: -1, high: 1, default: 0 });
const fields = [
  axis("x"),
  axis("y"),
  { name: "aim", kind: "angle" },
  { name: "sprint", kind: "bool", default: false },
];
const schema = { tick_hz: 1 / DT_S, types: [{ name: "Player", teleport_m_s: 100 }] };

function seeded(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

function walk(body, x, y, speedMS = 5) {
  body.x += x * speedMS * DT_S;
  body.y += y * speedMS * DT_S;
}

const GAMES = {
  plain: (body, { x, y }) => walk(body, x, y),
  inverted: (body, { x, y }) => walk(body, x, -y),
  normalised(body, { x, y }) {
    if (!x && !y) return;
    body.heading = Math.atan2(y, x);
    walk(body, Math.cos(body.heading), Math.sin(body.heading));
  },
  sprinting: (body, { x, y, sprint }) => walk(body, x, y, sprint ? 9 : 4),
  aiming(body, { x, y, aim }) {
    body.heading = aim;
    walk(body, x, y);
  },
  gliding(body, { x, y }) {
    body.vx = 0.8 * body.vx + 0.2 * x;
    body.vy = 0.8 * body.vy + 0.2 * y;
    walk(body, body.vx, body.vy);
  },
  steered(body, { x, y }) {
    body.heading -= 3 * x * DT_S;
    walk(body, y * Math.cos(body.heading), y * Math.sin(body.heading));
  },
  walled(body, { x, y }) {
    walk(body, x, y);
    for (const side of ["x", "y"]) body[side] = Math.min(Math.max(body[side], -6.1), 6.1);
  },
  wrapping(body, { x, y }) {
    walk(body, x, y);
    for (const side of ["x", "y"]) body[side] = (body[side] + 40) % 40;
  },
  erratic: (body, { x, y }, random) => walk(body, x * (random() * 4 - 1), y * (random() * 4 - 1)),
};

function play(move, seed) {
  const random = seeded(seed);
  const body = { x: 0, y: 0, heading: 0, vx: 0, vy: 0 };
  const poseOf = ({ x, y, heading }) => ({ x, y, z: 0, heading });
  const me = { typeName: "Player", transform: poseOf(body) };
  const client = { me, schema, step: null };
  const learner = new Learner(client, planFor({ fields, movement: ["x", "y"] }));
  const pending = [];
  let [keys, right, judged] = [{}, 0, 0];
  for (let tick = 0; tick < 1200; tick++) {
    if (tick % 20 === 0) {
      const tilt = () => [-1, 0, 1, random() * 2 - 1][Math.floor(random() * 4)];
      keys = { x: tilt(), y: tilt(), sprint: random() < 0.3 };
    }
    const input = { ...keys, aim: Math.sin(tick / 9) * 3 };
    client.step?.(me, input, DT_S, client);
    pending.push({ input, shown: { ...me.transform } });
    if (pending.length <= LAG_TICKS) continue;

    const { input: applied, shown } = pending.shift();
    const before = poseOf(body);
    move(body, applied, random);
    if (tick >= 400) {
      const turn = Math.abs(Math.sin((shown.heading - body.heading) / 2));
      right += Math.hypot(shown.x - body.x, shown.y - body.y) < 0.02 && turn < 0.01;
      judged++;
    }
    me.transform = poseOf(body);
    for (const each of pending) client.step?.(me, each.input, DT_S, client);
    learner.observe(me, [applied], before, poseOf(body));
  }
  return { right: right / judged, state: learner.state };
}

const results = Object.entries(GAMES).map(([name, move]) => [
  name,
  [11111, 222222].map((seed) => play(move, seed)),
]);
console.log(JSON.stringify(Object.fromEntries(results)));
