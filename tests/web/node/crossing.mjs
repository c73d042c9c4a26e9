// A player of benchmarks/cluster/ferry.py who crosses borders, and whose shard is then killed.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { connect } from "../../../client_sdk/web/index.js";
import { Kind } from "../../../client_sdk/web/wire/messages.js";

const open = new Set();
let overlaps = 0;
/** Each input has a tally of its own, so one that is sent again is known by it. */
const tallies = new Set();

class Tapped extends WebSocket {
  constructor(address) {
    super(address);
    this.addEventListener("open", () => (overlaps += open.add(this).size > 1));
  }
  send(bytes) {
    if (bytes[0] === Kind.INPUT && bytes.length > 3) noteInput(bytes);
    super.send(bytes);
  }
  close(code) {
    open.delete(this);
    super.close(code);
  }
}

let client;
let next = 0;
function noteInput(bytes) {
  const values = [];
  for (let [at, value, weight] = [5, 0, 1]; at < bytes.length; at++) {
    value += (bytes[at] % 128) * weight;
    weight *= 128;
    if (bytes[at] < 128) [value, weight] = (values.push(value / 2), [0, 1]);
  }
  const tally = values[client?.schema.input.fields.findIndex(({ name }) => name === "tally")];
  if (tally) tallies.add(tally);
  if (next) client.setInput({ tally: ++next });
}

async function until(isSo) {
  while (!isSo()) await pause(5);
}

client = await connect(process.argv[2], { WebSocket: Tapped });
const statuses = [];
client.on("status", (status) => statuses.push(status));
client.setInput({ tally: (next = 1) });
const replies = [];
for (const way of [1, -1, 1]) {
  client.setInput({ x: way, y: way });
  const isPast = (metres) => way * (metres - 40) > 10;
  while (!(isPast(client.me.transform.x) && isPast(client.me.transform.y))) {
    replies.push(client.command("Count"));
    await pause(50);
  }
}
next = 0;
client.setInput({ x: 0, y: 0, tally: 0 });
assert.deepEqual(
  await Promise.all(replies),
  replies.map((_, index) => index + 1),
);
const tick = client.tick;
await until(() => client.tick > tick + 10);
assert.equal(
  client.me.log.inputs,
  [...tallies].reduce((sum, tally) => sum + tally),
);
assert.ok(overlaps >= 2, "the next link opens before the last one closes");
assert.deepEqual([statuses, client.resumes], [[], 0]);

const avatar = client.me.id;
console.log("crossed");
await until(() => statuses.at(-1) === "playing" && client.me);
assert.equal(client.me.id, avatar);
assert.ok(await client.command("Count"));
console.log("resumed");
client.close();
