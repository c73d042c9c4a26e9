// A user's program. It imports the installed package, and plays the game in yard.py.

import assert from "node:assert/strict";
import { CommandError, connect, Disconnected } from "overworld-client";

const [act, url] = process.argv.slice(2);

function step(player, input, dtS, client) {
  player.transform.x += input.x * client.tunables.speed_m_s * dtS;
  player.transform.y += input.y * client.tunables.speed_m_s * dtS;
  player.badge.shots += input.fire;
}

const until = (client, isSo) =>
  new Promise((resolve) => {
    const stop = client.on("snapshot", () => isSo() && (stop(), resolve()));
  });

const acts = {
  async predict() {
    const ann = await connect(url, { name: "ann", step });
    const bob = await connect(url.replace("ws", "http"), { name: "bob" });
    const seen = bob.world.get(ann.me.id);
    ann.addedLatencyMs = 200;
    ann.setInput({ x: -0.777 });
    await until(bob, () => seen.transform.x === 0);
    ann.setInput({ x: 0.333, y: 1, fire: true });
    ann.setInput({ fire: false });
    await until(bob, () => seen.transform.y > 53);
    assert.ok(ann.me.transform.y > ann.serverPose(ann.me).y);
    assert.deepEqual([seen.badge.name, seen.badge.shots, ann.me.badge.shots], ["ann", 1, 1]);
    await until(ann, () => ann.roundTripS > 0.04);
    bob.beginFrame();
    assert.ok(bob.drawn(seen).y > 50);
    console.log(ann.corrections);
    ann.close();
    await until(bob, () => !seen.alive);
    bob.close();
  },

  async resume() {
    await assert.rejects(connect(url, { world: "nowhere" }), (e) => e instanceof Disconnected && e.code === 4004);
    const ann = await connect(url);
    const [me, events] = [ann.me, []];
    ann.on("event", "Said", ({ to }) => events.push(to));
    await assert.rejects(ann.command("Say"), (e) => e instanceof CommandError && e.code === "refused");
    await assert.rejects(ann.command("Shout"), { code: "unknown" });
    const words = [1.5, "é😀", { a: [Uint8Array.of(1)] }, new Map([[1, 2n ** 63n]])];
    const replies = words.map((what, at) => {
      if (at === 2) ann.dropLink();
      return ann.command("Say", { to: me, what });
    });
    assert.deepEqual(await Promise.all(replies), words);
    assert.ok(events.length === 4 && events.every((to) => to === me) && ann.me === me);
    assert.equal(ann.resumes, 1);
    ann.close();
  },

  async restart() {
    const ann = await connect(url, { name: "ann" });
    console.log(ann.schema.tick_hz);
    await until(ann, () => ann.schema.tick_hz !== 20 && ann.me);
    console.log(ann.schema.tick_hz, ann.me.badge.name, ann.world.entityCount);
    ann.close();
  },

  async unreachable() {
    await assert.rejects(connect(url), { code: 1006, reason: /Cannot reach/ });
  },
};
await acts[act]();
