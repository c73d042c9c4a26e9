import assert from "node:assert/strict";
import { test } from "node:test";
import { enter, exactX, Flag, leave, move, Rig, schema, varint } from "./rig.js";

test("callbacks run in order, and an event can name what left in its snapshot", (t) => {
  const rig = new Rig(t).join([enter(1), enter(2)]);
  const log = rig.log("snapshot", "leave", "event", "change", "enter");
  const gone = rig.client.world.get(2);
  rig.client.on("event", "Seen", ({ who }) => log.push(who === gone && who.alive));
  rig.client.on("change", "Player", (_, nodes) => log.push([...nodes]));
  rig.client.on("enter", "Board", () => log.push("a board"));
  rig.snapshot([move(1), leave(), enter(3)], {
    mail: [2, ["novelty"], ["event", "Seen", { who: 2 }]],
  });
  assert.deepEqual(log, [
    "enter 3",
    "change 1",
    ["transform"],
    "event Seen",
    true,
    "leave 2",
    "snapshot 2",
  ]);
  assert.deepEqual(
    [gone.alive, rig.client.world.get(2), rig.client.world.entityCount],
    [false, null, 2],
  );
});

test("a late enter listener hears once of each entity, even from inside a callback", (t) => {
  const rig = new Rig(t);
  const heard = [];
  const listen = () => rig.client.on("enter", ({ id }) => heard.push(id));
  rig.client.on("status", listen);
  rig.join([enter(1), enter(2)]);
  listen();
  assert.deepEqual(heard, [1, 2, 1, 2]);
});

test("a callback that throws is logged and harms no other, and one can unsubscribe", (t) => {
  const rig = new Rig(t).join();
  const stop = rig.client.on("change", () => assert.fail());
  const log = rig.log("change");
  rig.snapshot([move(1)]);
  stop();
  rig.snapshot([move(1)]);
  assert.deepEqual([log.length, rig.errors.length, rig.client.status], [2, 1, "playing"]);
});

test("an entity that changes handle in one snapshot stays the same object", (t) => {
  const rig = new Rig(t).join([enter(1, { gap: 1 })]);
  const [me, log] = [rig.client.me, rig.log("enter", "change", "leave")];
  rig.snapshot([enter(1, { x: 5 }), leave()]);
  rig.snapshot([leave(), enter(1, { x: 5 })]);
  assert.equal(rig.client.me, me);
  assert.deepEqual([me.transform.x, log], [5, ["change 1"]]);
});

test("a field named __proto__ is a field like any other", (t) => {
  const rig = new Rig(t).join();
  rig.snapshot([[0, 0b100, 0b10, 6]]);
  assert.deepEqual(Object.entries(rig.client.me.badge), [
    ["name", ""],
    ["__proto__", 3],
  ]);
});

test("a user's mistake names the thing and the way out", (t) => {
  const { client } = new Rig(t).join([enter(1), [4, 2, 1, 0]]);
  assert.throws(() => client.world.all("Plyer"), /no entity type Plyer. It has: Player, Board/);
  assert.throws(() => client.on("spawn", () => {}), /no callback spawn/);
  assert.throws(() => client.drawn(client.world.get(2)), /Board has no transform/);
  assert.throws(() => client.drawn(null), /null is not an entity/);
  assert.throws(() => (client.addedLatencyMs = -1), /from 0 to 4000/);
  assert.throws(
    () => new client.constructor("localhost:7777", { WebSocket: Object }),
    /starts with ws:/,
  );
  assert.throws(() => new client.constructor("/", { nmae: "ann" }), /no option nmae/);
});

const FAULTS = {
  "is not free": [enter(2)],
  "entered while it was in scope": [enter(1, { gap: 5 })],
  "unbound handle 3": [move(1, 3)],
  "not placed": [move(1, 1)],
  "0 is not an entity's id": [enter(0, { gap: 5 })],
  "992 is not an entity's id": [enter(2 ** 53, { gap: 5 })],
  "handle 4194304": [enter(7, { gap: 2 ** 22 })],
  "wrong type": [[44, 7, 9, 0]],
  "no node 3": [[0, 0b1000, 0]],
  "no node 40": [[0, ...varint(2 ** 40), 0]],
  "no field 4": [[0, 0b10, 0b10000, 0]],
  "cannot hold": [[0, 0b100, 1, 6, 0xa5, 97, 97, 97, 97, 97]],
  "cut short": [[1]],
  "longer than 8 bytes": [Array(9).fill(128)],
};
for (const [reason, records] of Object.entries(FAULTS)) {
  test(`a bad record ends the session: ${reason}`, (t) => {
    const rig = new Rig(t).join([enter(1), [4, 9, 1, 0]]);
    rig.snapshot(records);
    assert.deepEqual(
      [rig.client.status, rig.client.closeCode, rig.socket.closeCode],
      ["closed", 4000, 4000],
    );
    assert.match(rig.client.closeReason, new RegExp(`^The server broke the protocol: .*${reason}`));
  });
}

test("a welcome with no sound schema is refused", async (t) => {
  const rig = new Rig(t);
  rig.welcome({ schema: { ...schema(), types: 7 } });
  await assert.rejects(rig.client.ready, {
    name: "Disconnected",
    code: 4000,
    reason: /no valid schema/,
  });
});

test("damaged snapshots either apply or end the session with a reason about the bytes", (t) => {
  let seed = 1;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  let refusals = 0;
  for (let round = 0; round < 1500; round++) {
    const rig = new Rig(round ? null : t).join();
    const deliver = rig.receive.bind(rig);
    rig.receive = (bytes) => {
      for (let left = 1 + below(3); left--;) bytes[below(bytes.length)] = below(256);
      deliver(bytes.slice(0, below(4) ? undefined : below(bytes.length)));
    };
    const mail = [2, ["event", "Seen", { who: 1 }], ["reply", 1, [0]]];
    rig.snapshot([move(1), enter(2)], { flags: Flag.HELD_BACK, mail, exact: exactX(1, 11) });
    refusals += rig.client.closeCode === 4000;
    assert.doesNotMatch(rig.client.closeReason ?? "", /Cannot |is not (iterable|a function)/);
  }
  assert.ok(refusals > 1000);
});
