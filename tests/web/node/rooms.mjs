// Users' programs for rooms. Each act plays a game of test_rooms.py on a real server.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { connect, listRooms } from "../../../client_sdk/web/index.js";
import { Kind } from "../../../client_sdk/web/wire/messages.js";

const [act, url] = process.argv.slice(2);
const clients = [];
const join = async (options) => clients[clients.push(await connect(url, options)) - 1];
const next = (client, kind) => new Promise((resolve) => client.on(kind, resolve));

async function until(isSo) {
  while (!isSo()) await pause(5);
}

/** A socket class that notes the kind of each message, both ways. */
function tapped() {
  const [sent, got] = [[], []];
  class Tapped extends WebSocket {
    constructor(address) {
      super(address);
      this.addEventListener("message", ({ data }) => got.push(new Uint8Array(data)[0]));
    }
    send(bytes) {
      sent.push(bytes[0]);
      super.send(bytes);
    }
  }
  return { sent, got, Tapped };
}

const acts = {
  async pick() {
    const ann = await join({ create: { stakes: 5 }, label: "Ann's" });
    const { code } = ann.room;
    const hidden = await join({ create: {}, listed: false });
    const bob = await join({ code: code.toLowerCase() });
    await until(() => ann.room.players === 2);
    assert.deepEqual(await listRooms(url), [bob.room]);
    assert.deepEqual(ann.room.options, { stakes: 5, mode: "casual" });
    assert.deepEqual([ann.room.label, hidden.room.listed], ["Ann's", false]);
    assert.deepEqual(await listRooms(url, { where: { stakes: 6 } }), []);

    const [cy, di] = await Promise.all([1, 2].map(() => join({ match: { stakes: 5 } })));
    assert.ok(cy.room.code === di.room.code && cy.room.code !== code);
    const eve = await join({ code, spectate: true });
    assert.deepEqual([eve.isSpectator, eve.me, eve.world.entityCount], [true, null, 2]);
    await assert.rejects(eve.command("Earn"), { code: "spectator" });

    await assert.rejects(join({ code }), { code: 4014 });
    await assert.rejects(join({ code: "222222" }), { code: 4004 });
    await assert.rejects(join({ create: { steaks: 1 } }), { code: 4016, reason: /stakes/ });
    await assert.rejects(listRooms(url, { where: { stakes: 0 } }), { code: 4016 });
    await assert.rejects(join({ create: true }), TypeError);
    await assert.rejects(join({ code: " " }), /empty/);
  },

  async pages() {
    console.log(new Set((await listRooms(url)).map((room) => room.code)).size);
  },

  async move() {
    const ann = await join();
    for (const losesLink of [false, true]) {
      const [before, moved, coins] = [ann.me, next(ann, "move"), ann.me.purse.coins];
      ann.addedLatencyMs = losesLink ? 2000 : 0;
      const going = ann.command("Go");
      if (losesLink) {
        // It is moved before it has heard so, and what it sends meanwhile never runs.
        while ((await listRooms(url)).length < 2) await pause(5);
        ann.dropLink();
        ann.addedLatencyMs = 0;
        await assert.rejects(ann.command("Earn"), { code: "moved" });
      }
      assert.equal((await moved).name, await going);
      assert.deepEqual([ann.room.name, before.alive, ann.world.entityCount], [await going, false, 1]);
      assert.equal(await ann.command("Earn"), coins + 1);
    }
  },

  async sleep() {
    const { sent, got, Tapped } = tapped();
    const ann = await join({ create: {}, WebSocket: Tapped, reconnect: { silenceS: 2 } });
    const pings = String([Kind.PING, Kind.PING, Kind.PING]);
    await until(() => String(sent.slice(-3)) === pings);
    assert.deepEqual([got.at(-1), ann.resumes, ann.status], [Kind.PONG, 0, "playing"]);
    ann.setInput({ x: 0.5 });
    await next(ann, "snapshot");
    const [tick, x] = await ann.command("Peek");
    assert.ok(tick > 30 && x === 0.5);
    ann.dropLink();
    while ((await ann.command("Peek"))[1] !== 0.5);
  },

  async lockstep() {
    const agent = await join({ create: {}, stepping: true });
    await join({ code: agent.room.code });
    const eve = await join({ code: agent.room.code, spectate: true });
    const start = agent.tick;
    for (let step = 1; step <= 300; step++) await agent.act({ x: step / 1000 });
    assert.equal(agent.tick, start + 300);
    assert.equal((await agent.command("Peek"))[1], 0.3);
    const peeked = agent.command("Peek");
    await agent.act({ x: -1 });
    await peeked;
    await until(() => eve.tick >= start + 302);
    assert.deepEqual([agent.tick, eve.tick], [start + 302, start + 302]);
    await assert.rejects(eve.act(), TypeError);
    const unfinished = agent.act();
    agent.close();
    await assert.rejects(unfinished, { code: 1000 });
  },

  async items() {
    const [ann, bob] = [await join(), await join()];
    const [copies, kinds] = [new Map(), new Set()];
    function follow({ entity, path, kind, key, item, old }) {
      const name = `${entity?.id ?? 0} ${path}`;
      if (!copies.has(name)) copies.set(name, path.endsWith("slots") ? new Map() : []);
      const copy = copies.get(name);
      assert.deepEqual(kind === "add" ? null : (copy.get?.(key) ?? copy[key]), old);
      if (copy instanceof Map) kind === "remove" ? copy.delete(key) : copy.set(key, item);
      else copy.splice(key, kind === "add" ? 0 : 1, ...(kind === "remove" ? [] : [item]));
      kinds.add(`${path} ${kind}`);
    }
    for (let round = 0; round < 80; round++) {
      if (round === 5) bob.on("item", follow);
      if (round === 40) bob.dropLink();
      await Promise.all([ann.command("Stir"), bob.command("Stir")]);
      for (const { id, bag } of round < 5 ? [] : bob.world.all("Holder")) {
        assert.deepEqual(copies.get(`${id} bag.things`) ?? [], bag?.things ?? []);
        assert.deepEqual(copies.get(`${id} bag.slots`) ?? new Map(), bag?.slots ?? new Map());
        assert.deepEqual(copies.get("0 state.marks"), bob.world.state.marks);
        kinds.add(`${id === bob.me.id ? "own" : "other"} ${bag ? "shown" : "hidden"}`);
      }
    }
    assert.ok(kinds.has("other shown") && kinds.has("other hidden") && !kinds.has("own hidden"));
    assert.equal([...kinds].filter((kind) => kind.startsWith("bag")).length, 6);

    const [other, paths] = [ann.me.id, new Set()];
    bob.on("item", "Thing", ({ path }) => paths.add(path));
    assert.deepEqual([...paths], ["bag.things"]);
    ann.close();
    await until(() => !bob.world.get(other));
    assert.deepEqual(copies.get(`${other} bag.things`), []);
    assert.deepEqual(copies.get(`${bob.me.id} bag.things`), bob.me.bag.things);
  },
};
await acts[act]();
for (const client of clients) client.close();
