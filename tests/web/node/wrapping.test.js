import assert from "node:assert/strict";
import { test } from "node:test";
import { enter, move, Rig } from "./rig.js";

test("snapshots, inputs, views and the tick all wrap while one entity stays still", (t) => {
  const rig = new Rig(t);
  rig.tick = 2 ** 32 - 65_000;
  rig.join([enter(1, { x: 10, mine: true }), enter(2, { x: 20 }), enter(3, { x: 30 })]);
  const heard = rig.log("enter", "leave");
  const [still, pacing] = [rig.client.world.get(2), rig.client.world.get(3)];
  for (let sent = 1; sent <= 66_000; sent++) {
    rig.socket.sent.length = 0;
    rig.snapshot([move(sent % 2 ? 1 : -1, 2)], { applied: sent });
    rig.client.beginFrame();
    rig.pass(50);
    if (sent < 64_900) continue;
    const [{ number, view }] = rig.inputs;
    assert.deepEqual([number, ...rig.acknowledgements], Array(2).fill((sent + 1) % 2 ** 16));
    const behind = (rig.tick - view) % 1024;
    assert.ok(behind > 0 && behind < 3, `the view is ${behind} ticks behind`);
    assert.deepEqual([rig.client.drawn(still).x, pacing.transform.x], [20, 30 + (sent % 2)]);
  }
  assert.deepEqual([rig.client.tick, heard, rig.errors], [2 ** 32 + 1001, [], []]);
});
