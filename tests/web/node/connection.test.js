import assert from "node:assert/strict";
import { test } from "node:test";
import { enter, Flag, move, Rig, schema } from "./rig.js";

test("an address is a ws, http or relative one, and the page's by default", (t) => {
  globalThis.location = new URL("https://games.example:8443/play/?name=ann");
  t.after(() => delete globalThis.location);
  const dialled = [undefined, "/arena", "HTTP://a.example#top", "ws://a.example:1/w"].map(
    (url, at) => new Rig(at ? null : t, { url }).socket.url,
  );
  const home = "wss://games.example:8443/";
  assert.deepEqual(dialled, [home, `${home}arena`, "ws://a.example/", "ws://a.example:1/w"]);
});

test("ready waits for the whole scope", async (t) => {
  const rig = new Rig(t, { client: { name: "ann", world: "arena" } });
  rig.welcome();
  rig.snapshot([enter(1)], { flags: Flag.RESET });
  assert.deepEqual(
    [rig.client.status, rig.hello],
    ["connecting", { name: "ann", world: "arena", predict: false }],
  );
  rig.snapshot([enter(2, { gap: 1 })], { flags: Flag.SYNCED });
  assert.equal((await rig.client.ready).world.entityCount, 2);
});

for (const [code, reason, act] of [
  [4003, /full/, (rig) => rig.close(4003, "full")],
  [1006, /Cannot reach ws:/, (rig) => rig.close(1006)],
  [4002, /over 15 s/, (rig) => rig.pass(15_500)],
]) {
  test(`a join that fails rejects with ${code}`, async (t) => {
    const rig = new Rig(t);
    act(rig);
    await assert.rejects(rig.client.ready, { name: "Disconnected", code, reason });
  });
}

test("a resume reconciles in place, sends what was not received, and repeats no mail", async (t) => {
  const rig = new Rig(t).join([enter(1), enter(2), enter(3)]);
  const { client } = rig;
  const [me, log] = [client.me, rig.log("status", "welcome", "enter", "change", "leave", "event")];
  const seen = ["event", "Seen", { who: null }];
  const replies = [client.command("A"), client.command("B", { who: me })];
  client.setInput({ x: 1 });
  rig.snapshot([], { mail: [2, seen] });
  rig.close(1006);
  replies.push(client.command("C").catch((error) => [error.name, error.code]));
  rig.redial();
  rig.welcome({ commands_received: 1 });
  rig.snapshot([enter(1, { x: 4 })], { flags: Flag.RESET });
  assert.equal(client.world.entityCount, 3);
  rig.snapshot([enter(3, { gap: 1 }), enter(4)], { flags: Flag.SYNCED });
  rig.snapshot([], {
    mail: [2, seen, ["reply", 1, "a"], ["reply", 2, "b"], ["error", 3, "poor", "no"]],
  });

  assert.deepEqual(rig.hello.resume, Uint8Array.of(1));
  assert.deepEqual(rig.commands, [
    [2, "B", { who: 1 }],
    [3, "C", {}],
  ]);
  assert.deepEqual(await Promise.all(replies), ["a", "b", ["CommandError", "poor"]]);
  assert.deepEqual(log, [
    "event Seen",
    "status reconnecting",
    "change 1",
    "status playing",
    "enter 4",
    "leave 2",
  ]);
  assert.deepEqual(
    [client.me === me, client.resumes, rig.inputs[0].number, rig.inputs[0].x],
    [true, 1, 1, 100],
  );
});

test("a silent link is given up in a way that keeps the session", (t) => {
  const rig = new Rig(t).join();
  rig.pass(4900);
  assert.equal(rig.client.status, "playing");
  rig.pass(200);
  assert.deepEqual([rig.client.status, rig.sockets[0].closeCode], ["reconnecting", 4008]);
});

test("a page that was frozen does not blame the server", (t) => {
  const rig = new Rig(t).join();
  rig.nowMs += 30_000;
  rig.pass(0);
  assert.deepEqual([rig.client.status, rig.inputs.length], ["playing", 5]);
});

test("attempts that hang are dropped, and it gives up once the server must have", async (t) => {
  const rig = new Rig(t).join();
  const reply = rig.client.command("A");
  rig.close(1006);
  rig.pass(64_000);
  assert.ok(rig.client.status === "reconnecting" && rig.sockets.length > 10);
  rig.pass(2000);
  await assert.rejects(reply, { name: "Disconnected", code: 1006 });
  assert.ok(rig.sockets.slice(1).every((socket) => socket.closeCode === 4008));
});

for (const [code, client] of [[4009], [1001], [1006, { reconnect: false }]]) {
  test(`the code ${code} ends the session when it should`, async (t) => {
    const rig = new Rig(t, { client }).join();
    rig.close(code, "bye");
    rig.pass(10_000);
    assert.deepEqual([rig.client.closeCode, rig.sockets.length, rig.client.me.id], [code, 1, 1]);
    await assert.rejects(rig.client.command("A"), { code });
  });
}

test("after a restart it joins afresh, with the new schema and the same input", async (t) => {
  const rig = new Rig(t).join();
  const [old, log] = [rig.client.me, rig.log("welcome", "enter", "leave")];
  const reply = rig.client.command("A");
  rig.client.setInput({ x: -1 });
  rig.close(1012, "restarting");
  await assert.rejects(reply, { code: 1012 });
  rig.client.command("B");
  for (const code of [1006, 1012]) {
    rig.redial();
    rig.close(code);
  }
  rig.redial();
  rig.tick = 0;
  rig.join(undefined, { schema: schema(60) });
  assert.deepEqual(
    [rig.hello.resume, log, old.alive],
    [undefined, ["leave 1", "welcome", "enter 1"], false],
  );
  assert.deepEqual([rig.client.schema.tick_hz, rig.client.tick, rig.client.resumes], [60, 1, 0]);
  assert.deepEqual([rig.inputs[0].x, rig.commands], [-100, [[1, "B", {}]]]);
});

test("added latency delays each way by half, and keeps order when it falls", (t) => {
  const rig = new Rig(t).join();
  rig.client.addedLatencyMs = 200;
  rig.client.command("A");
  rig.snapshot([move(1)]);
  rig.client.addedLatencyMs = 0;
  rig.snapshot([move(1)]);
  rig.pass(99);
  assert.deepEqual([rig.client.tick, rig.commands.length], [1, 0]);
  rig.pass(1);
  assert.deepEqual([rig.client.me.transform.x, rig.commands.length], [12, 1]);
});

test("a hidden tab goes on acknowledging and sending input with no timer", (t) => {
  const rig = new Rig(t).join();
  rig.throttleMs = 60_000;
  for (let n = 0; n < 400; n++) {
    rig.pass(n % 2 ? 30 : 70);
    rig.snapshot();
    if (n > 5) assert.equal(rig.acknowledgements.at(-1), rig.tick);
  }
  assert.deepEqual([rig.client.status, rig.inputs.length], ["playing", 401]);
});

test("closing from inside a callback is final", (t) => {
  const rig = new Rig(t).join();
  rig.client.on("change", () => rig.client.close());
  rig.snapshot([move(1)]);
  const sent = rig.socket.sent.length;
  rig.pass(10_000);
  assert.deepEqual(
    [rig.socket.closeCode, rig.socket.sent.length, rig.sockets.length],
    [1000, sent, 1],
  );
});

test("commands are paced and bounded, and a bad one costs only itself", async (t) => {
  const rig = new Rig(t).join();
  for (const fields of [
    { f() {} },
    { text: "x".repeat(70_000) },
    [],
    { map: new Map([[1.5, 0]]) },
  ]) {
    await assert.rejects(rig.client.command("A", fields), {
      name: "CommandError",
      code: "invalid",
    });
  }
  for (let n = 0; n < 1024; n++) rig.client.command("A");
  await assert.rejects(rig.client.command("A"), { code: "busy" });
  rig.pass(1000);
  assert.ok(rig.commands.length > 200 && rig.commands.length < 400);
  assert.ok(rig.commands.every(([number], at) => number === at + 1));
});
