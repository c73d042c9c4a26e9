import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig } from "./rig.js";

const settled = () => new Promise(setImmediate);

test("a token is fetched for each fresh join, and is in no address and no resume", async (t) => {
  let calls = 0;
  const rig = new Rig(t, { client: { token: async () => `pass ${++calls}` } });
  await settled();
  rig.join();
  assert.equal(rig.hello.token, "pass 1");

  rig.close(1006);
  rig.redial();
  rig.join();
  assert.deepEqual([rig.hello.token, calls], [undefined, 1]);

  rig.close(1012);
  rig.pass(250);
  await settled();
  rig.join();
  assert.equal(rig.hello.token, "pass 2");
  assert.ok(rig.sockets.every(({ url }) => !url.includes("pass")));
});

test("a token function that fails ends the join with its reason", async (t) => {
  const rig = new Rig(t, { client: { token: () => Promise.reject(new Error("signed out")) } });
  await assert.rejects(rig.client.ready, { code: 4020, reason: /signed out/ });
  assert.equal(rig.sockets.length, 0);
});

test("a client that is closed while its token is fetched never dials", async (t) => {
  const rig = new Rig(t, { client: { token: async () => "late" } });
  rig.client.close();
  await settled();
  assert.equal(rig.sockets.length, 0);
});

test("a broadcast is heard once, and a ban is final", (t) => {
  const rig = new Rig(t, { client: { token: "pass" } }).join();
  const heard = rig.log("broadcast");
  for (const _ of [1, 2]) rig.snapshot([], { mail: [2, ["broadcast", "Back in 5"]] });
  assert.deepEqual([rig.hello.token, heard], ["pass", ["broadcast Back in 5"]]);
  rig.close(4021, "banned");
  assert.deepEqual([rig.client.status, rig.client.closeCode], ["closed", 4021]);
});
