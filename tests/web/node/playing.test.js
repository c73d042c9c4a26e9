import assert from "node:assert/strict";
import { test } from "node:test";
import { enter, exactX, Flag, move, Rig, schema, turn } from "./rig.js";

const near = (found, wanted, within = 1e-9) =>
  assert.ok(Math.abs(found - wanted) <= within, `${found} is not ${wanted}`);
const walk = (player, input, dtS) => (player.transform.x += input.x * 4 * dtS);

/** The avatar walks east for three inputs, after one at rest. */
function walking(t, client = { step: walk }) {
  const rig = new Rig(t, { client }).join();
  rig.client.setInput({ x: 1 });
  rig.pass(150);
  return rig;
}

function drawnNow(rig, id = 1) {
  rig.client.beginFrame();
  return rig.client.drawn(rig.client.world.get(id));
}

for (const tickHz of [1, 20, 240]) {
  test(`one input goes out a tick at ${tickHz} Hz`, (t) => {
    const rig = new Rig(t).join(undefined, { schema: schema(tickHz) });
    rig.pass(4001);
    assert.equal(rig.inputs.length, 1 + 4 * tickHz);
  });
}

test("a client that is ahead skips one input", (t) => {
  const rig = new Rig(t).join();
  rig.snapshot([], { flags: Flag.AHEAD });
  rig.pass(100);
  assert.deepEqual([rig.inputs.length, rig.acknowledgements], [2, [1, 2, 2]]);
});

test("input is clamped, and a wrong one changes nothing", (t) => {
  const rig = new Rig(t);
  rig.client.setInput({ x: 7 });
  rig.join();
  assert.throws(() => rig.client.setInput({ fire: true, x: NaN }), /Pad.x takes a finite number/);
  assert.throws(() => rig.client.setInput({ x: 0, jump: 1 }), /no field jump. It has: x, fire/);
  rig.pass(50);
  assert.deepEqual(
    rig.inputs.map(({ x, fire }) => [x, fire]),
    [
      [100, 0],
      [100, 0],
    ],
  );
});

test("a tap between two ticks goes out with the aim and the view of its frame", (t) => {
  const rig = new Rig(t).join();
  rig.client.beginFrame();
  rig.client.setInput({ fire: true });
  rig.client.setInput({ x: 0.5 });
  rig.pass(20);
  rig.client.beginFrame();
  rig.client.setInput({ x: -1, fire: false });
  rig.pass(80);
  const [, tap, after] = rig.inputs;
  assert.deepEqual([tap.x, tap.fire, tap.view, after.x, after.fire], [50, 1, 1, -100, 0]);
  assert.ok(after.view > 1);
});

test("input shows at once, and a server that agrees causes no correction", (t) => {
  const rig = walking(t);
  near(rig.client.me.transform.x, 10.6);
  rig.snapshot([move(0.2)], { applied: 2, exact: exactX(1, 10.2) });
  near(rig.client.me.transform.x, 10.6);
  assert.deepEqual(
    [rig.hello.predict, rig.client.serverPose(rig.client.me).x, rig.client.corrections],
    [true, 10.2, 0],
  );
});

test("a correction is replayed at once and drawn gradually", (t) => {
  const rig = walking(t);
  rig.client.setInput({ x: 0 });
  rig.pass(100);
  rig.snapshot([move(1.2)], { applied: 2, exact: exactX(1, 11.2) });
  near(rig.client.me.transform.x, 11.6);
  near(drawnNow(rig).x, 10.6);
  rig.pass(100);
  near(drawnNow(rig).x, 11.6 - 1 / Math.E);
  assert.equal(rig.client.corrections, 1);
});

test("a correction as long as a teleport is drawn at once", (t) => {
  const rig = walking(t);
  rig.snapshot([move(50)], { applied: 4 });
  near(drawnNow(rig).x, 60);
});

test("a predicted entity is drawn at an even speed, though frames are stamped before the timer", (t) => {
  const rig = walking(t);
  for (let frame = 1; frame < 30; frame++) {
    rig.pass(16);
    rig.client.beginFrame(rig.nowMs - 8);
    near(rig.client.drawn(rig.client.me).x, 10.4 + (4 * (16 * frame - 8)) / 1000);
  }
});

test("fields are clamped after each step, and prediction stops 2 s ahead", (t) => {
  const rig = new Rig(t, { client: { step: walk } }).join([enter(1, { mine: true })]);
  rig.client.setInput({ x: -1 });
  rig.pass(450);
  rig.client.setInput({ x: 1 });
  rig.pass(4000);
  near(rig.client.me.transform.x, 30 * 0.2);
});

test("a step that fails is logged once, and leaves the mirror sound", (t) => {
  const step = (player) => {
    player.transform.x = NaN;
    throw new Error("oops");
  };
  const rig = walking(t, { step });
  assert.deepEqual(
    [rig.errors.length, rig.client.me.transform.x, rig.client.status],
    [1, 10, "playing"],
  );
});

test("a step can be learnt from what the server applied, and assigned later", (t) => {
  const rig = walking(t, { predict: true });
  const told = [];
  rig.client.on("applied", (entity, inputs, before, after) =>
    told.push([entity.id, inputs.map((i) => i.x), before.x, after.x]),
  );
  rig.snapshot([move(0.2)], { applied: 2, exact: exactX(1, 10.2001) });
  assert.deepEqual(told, [[1, [0, 1], 10, 10.2001]]);
  rig.client.step = walk;
  rig.pass(50);
  rig.snapshot([], { applied: 2 });
  near(rig.client.me.transform.x, 10.8001);
  assert.equal(rig.client.corrections, 0);
});

test("nothing is predicted in a paused world, or once control has ended", (t) => {
  const rig = walking(t);
  rig.snapshot([], { mail: [2, ["stage", "paused", 0]] });
  rig.pass(100);
  assert.deepEqual([rig.client.stage, rig.client.me.transform.x], ["paused", 10]);
  rig.snapshot([[0, 0b1, 0b10, 1]], {
    mail: [3, ["stage", "running", 2]],
    exact: exactX(1, 10.001),
  });
  rig.pass(100);
  assert.deepEqual([rig.client.me.controllerId, rig.client.me.transform.x], [null, 10]);
});

test("prediction survives the wrap of input numbers", (t) => {
  const rig = new Rig(t, { client: { step: (player) => (player.transform.y += 1) } }).join();
  for (let sent = 11; sent < 66_000; sent += 10) {
    rig.pass(500);
    rig.snapshot([], { applied: sent - 3 });
    assert.equal(rig.client.me.transform.y, 3);
  }
});

test("others are drawn 1.25 ticks back, across the wrap of the tick, and coast for 100 ms", (t) => {
  const rig = new Rig(t);
  rig.tick = 2 ** 32 - 70;
  rig.join([enter(2)]);
  for (let n = 1; n <= 80; n++) {
    rig.pass(50);
    rig.snapshot([move(0.5)]);
    const { x } = drawnNow(rig, 2);
    if (n > 60) near(x, (n - 1.25) * 0.5, 1e-3);
  }
  rig.pass(900);
  near(drawnNow(rig, 2).x, 41);
});

test("a heading turns the shortest way, and a teleport is never drawn half way", (t) => {
  const rig = new Rig(t).join([enter(2)]);
  const poses = [];
  for (const records of [[turn(120)], [], [], [], [turn(-240)], [], [move(80)], [], [], []]) {
    rig.snapshot(records);
    for (let n = 0; n < 5; n++) poses.push((rig.pass(10), drawnNow(rig, 2)));
  }
  assert.ok(poses.slice(20).every(({ heading }) => Math.abs(heading) > 2.4));
  assert.deepEqual([...new Set(poses.map(({ x }) => x))], [0, 80]);
});

test("a tab that comes back draws the present", (t) => {
  const rig = new Rig(t).join([enter(2)]);
  drawnNow(rig, 2);
  for (let n = 0; n < 900; n++) (rig.pass(50), rig.snapshot([move(0.1)]));
  const out = {};
  rig.client.beginFrame();
  assert.equal(rig.client.drawn(rig.client.world.get(2), out), out);
  near(out.x, 90 - 0.125, 1e-6);
});
